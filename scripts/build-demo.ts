import { build } from "esbuild";
import { buildDashboard, FOR_BROWSERS, siteOptions } from "./build-browser.ts";

/** Writes the demo's pages: `player/`, its own copy of `dashboard/`, and the script that it adds to that. */
export async function buildDemo(folder: string): Promise<void> {
  await Promise.all([
    build(siteOptions("examples/player", `${folder}/player`)),
    buildDashboard(`${folder}/dashboard`),
    build({ ...FOR_BROWSERS, entryPoints: ["examples/demo/dashboard-extras.ts"], format: "esm", outdir: folder }),
  ]);
}
