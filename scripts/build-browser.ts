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
export function siteOptions(source: string, outdir: string, more: { in: string; out: string }[] = []): BuildOptions {
  return {
    ...FOR_BROWSERS,
    entryPoints: [
      ...["index.html", "main.ts", "style.css"].map((file) => `${source}/${file}`),
      "dashboard/logo.svg",
      ...more,
    ],
    entryNames: "[name]",
    loader: { ".html": "copy", ".svg": "copy" },
    format: "esm",
    splitting: true,
    outdir,
  };
}

/** The page, and beside it the elements alone, for a host with no bundler. The two share their chunks. */
export function dashboardOptions(outdir: string, elements = "dashboard/index.ts"): BuildOptions {
  return siteOptions("dashboard", outdir, [{ in: elements, out: "workings-dashboard" }]);
}

export async function buildDashboard(folder: string): Promise<void> {
  await build(dashboardOptions(folder));
}

/** Capture and delivery as one classic script, which defines the global `Workings`. */
export async function buildScriptTag(outfile: string): Promise<void> {
  await build({ ...FOR_BROWSERS, entryPoints: ["sdk/index.ts"], format: "iife", globalName: "Workings", outfile });
}
