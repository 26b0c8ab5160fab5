import { createHash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Bundle, OnProgress } from "workings";
import { openBundle, saveBundle } from "workings/runtime";
import { simulate, train } from "workings/training";
import { DEMO_ITEMS, DEMO_SIMULATION, SEEDS } from "./items.ts";

/** How the demo tells whoever started it what it is doing. */
export interface DemoOutput {
  note(line: string): void;
  withProgress(work: (onProgress: OnProgress) => Promise<Bundle>): Promise<Bundle>;
}

const PREFIX = "demo-model-";

/** Trains again whenever the items or the code have changed, so the model kept in `cache` is never stale. */
export async function demoModel(cache: string, students: number, { note, withProgress }: DemoOutput): Promise<Bundle> {
  const simulation = { ...DEMO_SIMULATION, students, seed: SEEDS.training };
  const folder = join(cache, PREFIX + fingerprint(simulation));
  note(`The demo's model is trained on ${students} simulated students. It shows nothing about real ones.`);
  const cached = await openBundle(folder).catch(() => undefined);
  if (cached) return cached;
  const { attempts } = simulate(simulation);
  const items = DEMO_ITEMS.map(({ id, maximum, topic }) => ({ id, max: maximum, topic }));
  const bundle = await withProgress((onProgress) => train(attempts, { items, onProgress }));
  await keep(bundle, cache, folder).catch((error: Error) => note(`It was not kept for next time: ${error.message}`));
  return bundle;
}

function fingerprint(simulation: object): string {
  const cwd = fileURLToPath(new URL("..", import.meta.resolve("workings")));
  const hash = createHash("sha256").update(JSON.stringify(simulation));
  for (const file of globSync("{core,training}/**/*.{js,ts}", { cwd }).sort())
    hash.update(readFileSync(join(cwd, file)));
  return hash.digest("hex").slice(0, 12);
}

async function keep(bundle: Bundle, cache: string, folder: string): Promise<void> {
  if (await mkdir(cache, { recursive: true })) await writeFile(join(cache, ".gitignore"), "*\n");
  for (const old of globSync(`${PREFIX}*`, { cwd: cache })) await rm(join(cache, old), { recursive: true });
  await saveBundle(bundle, folder);
}
