/** Runs `checkModel` on many sittings, and prints how often it names what it should, and what it should not. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Attempt, LabelledAttempt } from "../../core/attempt.ts";
import { checkModel } from "../../core/check/check-model.ts";
import { type ChangedItem, changedItems } from "../../core/check/result.ts";
import { createScorer, type Scorer } from "../../core/scorer.ts";
import { percent } from "../../core/text.ts";
import { openBundle, saveBundle } from "../../runtime/bundle-folder.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { type TrainOptions, train } from "../../training/train.ts";
import { printRow } from "../table.ts";

export interface Settings {
  /** For each case. */
  sittings: number;
  /** A folder that keeps trained bundles between runs. */
  cache?: string;
  /** Only the cases whose names match. */
  only?: RegExp;
  /** Prints each false alarm and miss. */
  verbose?: boolean;
}

export interface Sitting {
  scorer: Scorer;
  attempts: Attempt[];
  planted?: string[];
  /** Checks as a server does: each time that the attempts have grown by a quarter. */
  repeated?: boolean;
}

export async function trainedScorer(
  name: string,
  attempts: LabelledAttempt[],
  options: TrainOptions,
  { cache }: Settings,
): Promise<Scorer> {
  const folder = cache && join(cache, name);
  const isKept = folder !== undefined && existsSync(folder);
  const bundle = isKept ? await openBundle(folder) : await train(attempts, { ...options, threads: 1 });
  if (folder && !isKept) await saveBundle(bundle, folder);
  return createScorer(bundle, await loadOnnxRuntime());
}

export const withoutMarks = (attempts: Attempt[]): Attempt[] => attempts.map(({ marks, ...rest }) => rest);

async function named({ scorer, attempts, repeated }: Sitting): Promise<ChangedItem[]> {
  if (!repeated) return changedItems(await checkModel(scorer, attempts));
  let changed: ChangedItem[] = [];
  for (let look = 1, count = 30; count < 1.25 * attempts.length; look++, count = Math.ceil(1.25 * count))
    changed = changedItems(await checkModel(scorer, attempts.slice(0, count), { look, changed }));
  return changed;
}

export async function measure(
  figure: string,
  sittingOf: (index: number) => Sitting,
  settings: Settings,
  target?: string,
): Promise<void> {
  if (settings.only && !settings.only.test(figure)) return;
  const tally = { planted: 0, found: 0, alarms: 0 };
  for (let index = 0; index < settings.sittings; index++) {
    const sitting = sittingOf(index);
    const { planted = [] } = sitting;
    const changed = await named(sitting);
    const missed = planted.filter((id) => !changed.some((item) => item.id === id));
    const others = changed.filter(({ id }) => !planted.includes(id));
    tally.planted += planted.length;
    tally.found += planted.length - missed.length;
    tally.alarms += Number(others.length > 0);
    if (settings.verbose && missed.length + others.length > 0) console.error(index, JSON.stringify({ missed, others }));
  }
  const alarms = `${tally.alarms} of ${settings.sittings} sittings`;
  const found = `${percent(tally.found / tally.planted)} of ${tally.planted} named; another item in ${alarms}`;
  printRow(`check: ${figure}`, tally.planted > 0 ? found : `any item in ${alarms}`, "", target);
}
