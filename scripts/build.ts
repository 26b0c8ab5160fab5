/** Builds dist/: the library and CLI file for file, then the bundles that are served or uploaded as they are. */
import { execFileSync } from "node:child_process";
import { chmod, rm } from "node:fs/promises";
import { buildDemo, buildScriptTag } from "./build-demo.ts";
import { buildLambda } from "./build-lambda.ts";

await rm("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"], {
  stdio: "inherit",
});
await Promise.all([chmod("dist/cli/main.js", 0o755), buildDemo(), buildScriptTag(), buildLambda("dist/lambda")]);
