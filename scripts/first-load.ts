import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { dashboardOptions } from "./build-browser.ts";

/** What a page downloads before the elements can draw: their entry and every chunk that it imports outright, each gzipped. */
export async function firstLoadBytes(): Promise<number> {
  const options = dashboardOptions("built");
  const { metafile, outputFiles } = await build({ ...options, write: false, metafile: true });
  const needed = new Set(["built/workings-dashboard.js"]);
  for (const file of needed)
    for (const { path, kind } of metafile.outputs[file].imports) if (kind === "import-statement") needed.add(path);
  const paths = [...needed].map((file) => resolve(options.absWorkingDir ?? "", file));
  return outputFiles.reduce(
    (sum, { path, contents }) => sum + (paths.includes(path) ? gzipSync(contents).length : 0),
    0,
  );
}
