import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inject } from "vitest";
import { packBundle, unpackBundle } from "../../protocol/packed-bundle.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { train } from "../../training/train.ts";

/** Makes a bundle once for the whole run. Two files that ask at the same moment each make it. */
export async function sharedBundle(name, make) {
  const path = join(inject("runFolder"), `${name}.zip`);
  const stored = await readFile(path).catch(() => undefined);
  if (stored) return unpackBundle(stored);
  const bundle = await make();
  const draft = `${path}.${crypto.randomUUID()}`;
  await writeFile(draft, packBundle(bundle));
  await rename(draft, path);
  return bundle;
}

let trained: Promise<{ bundle; attempts; items; truth }> | undefined;

/** A bundle with every part, trained on 150 simulated students and 4 items, and their data. */
export function smallBundle() {
  const { attempts, items, truth } = simulate({ students: 150, items: 4, seed: 1 });
  trained ??= sharedBundle("small", () => train(attempts, { threads: 1 })).then((bundle) => ({
    bundle,
    attempts,
    items,
    truth,
  }));
  return trained;
}
