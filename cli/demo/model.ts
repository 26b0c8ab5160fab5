import { hash } from "node:crypto";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Bundle } from "../../core/bundle.ts";
import { openBundle, saveBundle } from "../../runtime/bundle-folder.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { note, withProgress } from "../printing.ts";
import { DEMO_ITEMS, DEMO_SIMULATION, SEEDS } from "./items.ts";

const TRAINING = { ...DEMO_SIMULATION, students: 600, seed: SEEDS.training };

/** Trains once for each release and set of items. */
export async function demoModel(cache: string): Promise<Bundle> {
  const { version } = createRequire(import.meta.url)("workings/package.json");
  const folder = join(cache, `demo-model-${hash("sha256", JSON.stringify([version, TRAINING])).slice(0, 8)}`);
  note(`The demo's model is trained on ${TRAINING.students} simulated students. It shows nothing about real ones.`);
  const cached = await openBundle(folder).catch(() => undefined);
  if (cached) return cached;
  const { train } = await import("../../training/train.ts");
  const { attempts } = simulate(TRAINING);
  const items = DEMO_ITEMS.map(({ id, maximum, topic }) => ({ id, max: maximum, topic }));
  const bundle = await withProgress((onProgress) => train(attempts, { items, onProgress }));
  await saveBundle(bundle, folder).catch((error: Error) =>
    note(`It could not be kept for next time: ${error.message}`),
  );
  return bundle;
}
