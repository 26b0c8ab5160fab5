/** What ships ready for a browser: the dashboard, its elements, and the SDK for a script tag. */
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";

const root = join(import.meta.dirname, "..");

export const FOR_BROWSERS: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  target: "es2022",
  conditions: ["workings-source"],
  logLevel: "warning",
};

/** Makes a static site with relative links from a folder's `index.html`, `main.ts` and `style.css`. */
export function siteOptions(source: string, outdir: string): BuildOptions {
  return {
    ...FOR_BROWSERS,
    entryPoints: [...["index.html", "main.ts", "style.css"].map((file) => `${source}/${file}`), "dashboard/logo.svg"],
    entryNames: "[name]",
    loader: { ".html": "copy", ".svg": "copy" },
    format: "esm",
    splitting: true,
    outdir,
  };
}

export async function buildDashboard(folder: string): Promise<void> {
  await build(siteOptions("dashboard", folder));
}

/** The elements as one module for a page with no bundler, beside the chunks that it loads when they are needed. */
export function elementsOptions(outdir: string, entry = "dashboard/index.ts"): BuildOptions {
  return { ...FOR_BROWSERS, entryPoints: { "workings-dashboard": entry }, format: "esm", splitting: true, outdir };
}

/** Capture and delivery as one classic script, which defines the global `Workings`. */
export async function buildScriptTag(outfile: string): Promise<void> {
  await build({ ...FOR_BROWSERS, entryPoints: ["sdk/index.ts"], format: "iife", globalName: "Workings", outfile });
}
