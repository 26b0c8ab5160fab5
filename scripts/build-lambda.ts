/**
 * Bundles the Lambda handlers and the GPU worker with everything but ONNX Runtime, which the construct copies from its
 * user's own node_modules. The package then carries no native code, and deploying needs no bundler and no Docker.
 */
import { copyFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const root = join(import.meta.dirname, "..");

export async function buildLambda(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await build({
    entryPoints: ["api", "jobs", "checks", "gpu"].map((name) => join(root, "functions/lambda", `${name}.ts`)),
    outdir: folder,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    // Code behind `import()` gets files of its own, which a cold start does not parse.
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node24",
    // The AWS SDK's ES build, from which unused commands can be dropped.
    mainFields: ["module", "main"],
    external: ["onnxruntime-node", "onnxruntime-web"],
    // Names are kept, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "linked",
    banner: { js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);' },
    logLevel: "warning",
  });
  // The folder is also the GPU image's build context.
  await copyFile(join(root, "infra/Dockerfile"), join(folder, "Dockerfile"));
  const { optionalDependencies } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));
  const manifest = { private: true, dependencies: optionalDependencies, allowScripts: { "onnxruntime-node": true } };
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest));
}
