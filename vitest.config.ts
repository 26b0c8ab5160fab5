import { delimiter, resolve } from "node:path";
import { defineConfig } from "vitest/config";

const conditions = ["workings-source", "node"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/seed-properties.ts"],
    testTimeout: 120_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    execArgv: ["--conditions=workings-source"],
    env: {
      PATH: [resolve(".tools/bin"), process.env.PATH].join(delimiter),
      AWS_EC2_METADATA_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
    },
  },
});
