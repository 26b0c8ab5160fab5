/**
 * Builds dist/: the library and CLI file for file, then the bundles that are served or uploaded as they are. Every
 * install from git runs this, so checking types is left to `npm run typecheck`.
 */
import { execFileSync } from "node:child_process";
import { chmod, glob, rm } from "node:fs/promises";
import { resolve } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { buildScriptTag } from "./build-browser.ts";
import { buildDemo } from "./build-demo.ts";
import { buildLambda } from "./build-lambda.ts";

function tsc(...options: string[]): string {
  return execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...options], { encoding: "utf8" });
}

/** Most declarations are of internals, which no export's types lead to. */
async function dropPrivateDeclarations(): Promise<void> {
  const entries = Object.values(manifest.exports).flatMap((target) =>
    typeof target === "string" ? [] : target.default.replace(/\.js$/, ".d.ts"),
  );
  const listed = tsc("--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries).split(/\r?\n/);
  const reached = new Set(listed.map((path) => resolve(path)));
  for await (const path of glob("dist/**/*.d.ts")) if (!reached.has(resolve(path))) await rm(path);
}

await rm("dist", { recursive: true, force: true });
tsc("--project", "tsconfig.build.json");
await dropPrivateDeclarations();
await Promise.all([
  chmod(manifest.bin.workings, 0o755),
  buildScriptTag("dist/sdk/workings.min.js"),
  buildLambda("dist/lambda"),
  buildDemo("dist/pages"),
]);
