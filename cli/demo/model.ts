import { createHash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Bundle } from "../../core/bundle.ts";
import { openBundle, saveBundle } from "../../runtime/bundle-folder.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { note, withProgress } from "../printing.ts";
import { DEMO_ITEMS, DEMO_SIMULATION, SEEDS } from "./items.ts";

const TRAINING = { ...DEMO_SIMULATION, students: 600, seed: SEEDS.training };
const PREFIX = "demo-model-";

/** Trains again whenever the items or the code have changed, so the model kept in `cache` is never stale. */
export async function demoModel(cache: string): Promise<Bundle> {
  const folder = join(cache, PREFIX + fingerprint());
  note(`The demo's model is trained on ${TRAINING.students} simulated students. It shows nothing about real ones.`);
  const cached = await openBundle(folder).catch(() => undefined);
  if (cached) return cached;
  const { train } = await import("../../training/train.ts");
  const { attempts } = simulate(TRAINING);
  const items = DEMO_ITEMS.map(({ id, maximum, topic }) => ({ id, max: maximum, topic }));
  const bundle = await withProgress((onProgress) => train(attempts, { items, onProgress }));
  await keep(bundle, cache, folder).catch((error: Error) => note(`It was not kept for next time: ${error.message}`));
  return bundle;
}

function fingerprint(): string {
  const cwd = join(import.meta.dirname, "../..");
  const hash = createHash("sha256").update(JSON.stringify(TRAINING));
  for (const file of globSync("{core,training}/**/*.{js,ts}", { cwd }).sort())
    hash.update(readFileSync(join(cwd, file)));
  return hash.digest("hex").slice(0, 12);
}

async function keep(bundle: Bundle, cache: string, folder: string): Promise<void> {
  if (await mkdir(cache, { recursive: true })) await writeFile(join(cache, ".gitignore"), "*\n");
  for (const old of globSync(`${PREFIX}*`, { cwd: cache })) await rm(join(cache, old), { recursive: true });
  await saveBundle(bundle, folder);
}
