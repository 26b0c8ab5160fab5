import { build } from "esbuild";
import { buildDashboard, FOR_BROWSERS, siteOptions } from "./build-browser.ts";

/** Writes the demo's pages: `player/`, its own copy of `dashboard/`, and the script and styles that it adds to that. */
export async function buildDemo(folder: string): Promise<void> {
  await Promise.all([
    build(siteOptions("examples/player", `${folder}/player`)),
    buildDashboard(`${folder}/dashboard`),
    build({
      ...FOR_BROWSERS,
      entryPoints: ["ts", "css"].map((ending) => `examples/demo/dashboard-extras.${ending}`),
      format: "esm",
      outdir: folder,
    }),
  ]);
}
