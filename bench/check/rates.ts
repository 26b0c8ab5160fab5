/** Runs `checkModel` on many sittings, and prints how often it names what it should, and what it should not. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Attempt, LabelledAttempt } from "../../core/attempt.ts";
import { workedItems } from "../../core/attempt-scope.ts";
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

/** On a bank some items reach few students, and are counted apart. */
const FEW_STUDENTS = 75;

export async function measure(
  figure: string,
  sittingOf: (index: number) => Sitting,
  settings: Settings,
  target?: string,
): Promise<void> {
  if (settings.only && !settings.only.test(figure)) return;
  const plants: { found: boolean; isThin: boolean }[] = [];
  let alarms = 0;
  for (let index = 0; index < settings.sittings; index++) {
    const sitting = sittingOf(index);
    const { planted = [] } = sitting;
    const changed = await named(sitting);
    const missed = planted.filter((id) => !changed.some((item) => item.id === id));
    const others = changed.filter(({ id }) => !planted.includes(id));
    for (const id of planted) {
      const students = sitting.attempts.filter((attempt) => workedItems(attempt).has(id)).length;
      plants.push({ found: !missed.includes(id), isThin: students < FEW_STUDENTS });
    }
    alarms += Number(others.length > 0);
    if (settings.verbose && missed.length + others.length > 0) console.error(index, JSON.stringify({ missed, others }));
  }
  const rates = [false, true].flatMap((isThin) => {
    const own = plants.filter((plant) => plant.isThin === isThin);
    const share = percent(own.filter(({ found }) => found).length / own.length);
    return own.length > 0
      ? `${share} of ${own.length}${isThin ? ` with under ${FEW_STUDENTS} students` : ""} named`
      : [];
  });
  const wrongly = `${plants.length > 0 ? "another" : "any"} item in ${alarms} of ${settings.sittings} sittings`;
  printRow(`check: ${figure}`, [...rates, wrongly].join("; "), "", target);
}
