/**
 * The Lambda asset: the bundled handlers, the dashboard, and the few files of ONNX Runtime that Linux needs. Its npm
 * package holds every platform's binaries, so the asset comes out the same on macOS and Windows.
 */
import { cpSync, existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Annotations, AssetHashType, DockerImage } from "aws-cdk-lib";
import { type Architecture, Code } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";

const DASHBOARD = "pages/dashboard";
const WASM_FILES = ["ort.node.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"];

export function packagedHandlers(): string {
  return join(dirname(createRequire(import.meta.url).resolve("workings/package.json")), "dist", "lambda");
}

export function lambdaCode(scope: Construct, handlers: string, architecture: Architecture): Code {
  if (!existsSync(join(handlers, "api.mjs"))) {
    throw new Error(`${handlers} holds no bundled handlers. In a checkout, run "npm run build" first.`);
  }
  const native = findPackage("onnxruntime-node", handlers);
  if (!native) {
    Annotations.of(scope).addWarningV2(
      "workings:wasm",
      "onnxruntime-node is not installed, so the functions get the slower WebAssembly build. For the native one, " +
        "run: ONNXRUNTIME_NODE_INSTALL=skip npm install --include=optional",
    );
  }
  const tryBundle = (asset: string): boolean => {
    cpSync(handlers, asset, { recursive: true });
    // Handlers that bring no pages of their own get those that the build has put beside them.
    if (!existsSync(join(asset, DASHBOARD)))
      cpSync(join(handlers, "..", DASHBOARD), join(asset, DASHBOARD), { recursive: true });
    const copy = (name: string, from: string | undefined, parts: string[]): void => {
      if (!from) throw new Error(`${name} is not installed.`);
      for (const part of ["package.json", ...parts]) {
        const options = { recursive: true, dereference: true, filter: (path: string) => !/\.(map|ts)$/.test(path) };
        cpSync(join(from, part), join(asset, "node_modules", name, part), options);
      }
    };
    const runtime = native ?? findPackage("onnxruntime-web", handlers);
    if (native) copy("onnxruntime-node", runtime, ["dist", ...nativeFiles(architecture)]);
    else
      copy(
        "onnxruntime-web",
        runtime,
        WASM_FILES.map((name) => `dist/${name}`),
      );
    copy("onnxruntime-common", runtime && findPackage("onnxruntime-common", runtime), ["dist"]);
    return true;
  };
  // CDK wants an image to fall back on. It is never used, because `tryBundle` succeeds or throws.
  const bundling = { local: { tryBundle }, image: DockerImage.fromRegistry("scratch") };
  return Code.fromAsset(handlers, { bundling, assetHashType: AssetHashType.OUTPUT });
}

/** By name, because on Linux the install script puts hundreds of megabytes of CUDA beside them. */
function nativeFiles({ name }: Architecture): string[] {
  const folder = `bin/napi-v6/linux/${name === "arm64" ? "arm64" : "x64"}`;
  return [`${folder}/onnxruntime_binding.node`, `${folder}/libonnxruntime.so.1`];
}

function findPackage(name: string, from: string): string | undefined {
  const searchPaths = createRequire(join(from, "index.js")).resolve.paths(name) ?? [];
  const found = searchPaths.map((path) => join(path, name)).find((folder) => existsSync(join(folder, "package.json")));
  return found && realpathSync(found);
}
