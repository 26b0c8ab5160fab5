/** A small bank of marked items, and servers to sit it on. */
import { createBundle, MANIFEST_FILE } from "../../../core/bundle.ts";
import { simulate } from "../../../training/simulate/simulate.ts";
import { train } from "../../../training/train.ts";
import { testApi } from "../../support/api.ts";
import { sharedBundle } from "../../support/bundle.ts";
import { memoryStore } from "../../support/memory-store.ts";

/** Marks only, which is quick to train and to score. */
export function cohortOf(options) {
  const { attempts } = simulate({ items: 20, seed: 5, archetypes: 0, guessers: 0, minutes: Infinity, ...options });
  return attempts.map(({ student, attempt, items, marks }) => ({ student, attempt, items, marks, events: [] }));
}

export const bundle = await sharedBundle("twenty-marks", () => train(cohortOf({ students: 400 }), { threads: 1 }));

/** The same model under another hash, with `change` made to its model of marks. */
export function variant(name, change = {}) {
  const { format, version, files, ...content } = bundle.manifest;
  const graphs = [...bundle.files].filter(([file]) => file !== MANIFEST_FILE);
  const marks = { ...content.marks, ...change };
  return createBundle({ ...content, marks }, { ...Object.fromEntries(graphs), "note.onnx": Buffer.from(name) });
}

/** `other` is a second server on the same store, with caches of its own. */
export function freshApi(options) {
  const store = memoryStore();
  return { store, ...testApi(store, options), other: testApi({ ...store }, options).host };
}

export async function sit(host, { student, attempt, items, marks }, names) {
  const { id } = await host.startAttempt({ student, attempt, items, ...names });
  await host.updateAttempt(id, { marks });
  return id;
}
