import { delimiter, resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const conditions = ["workings-source", "node"];
/** These only compute, so they can share a worker and the modules that it has compiled. */
const COMPUTING = "test/{analysis,core,formats,training}/**/*.test.ts";
/** `npm test` leaves these out, and each has a script of its own. */
const SLOW = ["test/training/ability/*.test.ts", "test/install/git-url.test.ts"];

/** The install test is by far the longest. Started late, it would run on alone while the other core stood idle. */
class InstallFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (moduleId.endsWith("/install.test.ts") ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    projects: [
      { extends: true, test: { name: "computing", include: [COMPUTING], exclude: SLOW, isolate: false } },
      { extends: true, test: { name: "running", include: ["test/**/*.test.ts"], exclude: [COMPUTING, ...SLOW] } },
      { extends: true, test: { name: "slow", include: SLOW } },
    ],
    globalSetup: ["test/support/run-folder.ts"],
    setupFiles: ["test/support/seed-properties.ts"],
    testTimeout: 120_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    sequence: { sequencer: InstallFirst },
    execArgv: ["--conditions=workings-source"],
    env: {
      PATH: [resolve(".tools/bin"), process.env.PATH].join(delimiter),
      // Many tests start the CLI or a worker, which would each strip the sources' types and compile them again.
      NODE_COMPILE_CACHE: resolve("node_modules/.cache/compiled"),
      AWS_EC2_METADATA_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
    },
  },
});
