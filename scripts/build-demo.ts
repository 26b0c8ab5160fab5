import { build } from "esbuild";
import { buildDashboard, FOR_BROWSERS, siteOptions } from "./build-browser.ts";

/** Writes `dashboard/`, which every server shares, with the demo's `player/` and what the demo adds to the dashboard. */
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
