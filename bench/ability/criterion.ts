/** Ability's correlation with an outside criterion, on a data set's own folds, with held-out students pooled. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mean, range, shuffler } from "d3-array";
import { linearRegression } from "simple-statistics";
import { type AbilityEstimate, type Attempt, createScorer, type LabelledAttempt } from "../../core/index.ts";
import { seededRandom } from "../../core/random.ts";
import { readAttempts } from "../../formats/index.ts";
import { readRows } from "../../formats/table/rows.ts";
import { loadOnnxRuntime } from "../../runtime/index.ts";
import { correlation } from "../../training/evaluation/figures.ts";
import { type TrainOptions, train } from "../../training/index.ts";
import { CORRELATION, printComparison } from "../margin.ts";
import { peerPredictions } from "../run-peer.ts";
import { printRow } from "../table.ts";
import { abilitiesOf } from "./abilities.ts";

interface DataSet {
  label: string;
  folder: string;
  /** They carry no criterion. */
  attempts: LabelledAttempt[];
  items: TrainOptions["items"];
  criterion: Map<string, number>;
  heldOutFolds: (string | undefined)[];
  /** The same students with no logs, and with their marks on any further items. */
  marksOnly: LabelledAttempt[];
}

const SCALES = {
  theta: "theta, which never saw the criterion",
  outcome: "the outcome scale, trained on the criterion",
};

/** The curve of r against test length has so many points, each the mean over so many random choices of items. */
const CURVE_POINTS = 8;
const CURVE_DRAWS = 3;

export async function readDataSet(folder: string, name: string, firstFoldOnly = false): Promise<DataSet> {
  const file = (stem: string): string => join(folder, name, `${stem}.csv`);
  const bodyOf = async (stem: string): Promise<string[][]> =>
    existsSync(file(stem)) ? (await readRows(file(stem))).rows.slice(1).map(({ cells }) => cells) : [];
  const { attempts } = await readAttempts({ logs: file("events"), outcomes: file("outcomes"), folds: file("folds") });
  const longer = existsSync(file("marks")) && (await readAttempts({ marks: file("marks"), folds: file("folds") }));
  const measured = (await bodyOf("criterion")).filter(([, value]) => value !== "");
  const folds = [...new Set(attempts.flatMap(({ fold }) => fold ?? []))].sort();
  return {
    label: `${name}, ${firstFoldOnly ? "first fold" : `${folds.length} folds`}`,
    folder: join(folder, name),
    attempts,
    items: (await bodyOf("items")).map(([id, max, family]) => ({ id, max: Number(max), family })),
    criterion: new Map(measured.map(([student, value]) => [student, Number(value)])),
    heldOutFolds: firstFoldOnly ? folds.slice(0, 1) : folds,
    marksOnly: longer ? longer.attempts : attempts.map((attempt) => ({ ...attempt, events: [] })),
  };
}

export async function measureTheta(data: DataSet, target: string): Promise<void> {
  const r = await measureScale(data, data.attempts, "theta", target);
  const given = Math.round(mean(data.attempts, markCount) ?? 0);
  printRow(`${data.label}: items that marks alone need for theta's r from ${given}`, await itemsNeeded(data, r));
}

export async function measureOutcomeScale(data: DataSet, target?: string): Promise<void> {
  const attempts = data.attempts.map((attempt) => ({ ...attempt, ability: data.criterion.get(attempt.student) }));
  await measureScale(data, attempts, "outcome", target);
}

/** Returns r. */
async function measureScale(
  data: DataSet,
  attempts: LabelledAttempt[],
  scale: keyof typeof SCALES,
  target?: string,
): Promise<number> {
  const {
    abilities: [abilities],
    students,
    criterion,
  } = await crossValidate(data, attempts, [(attempt) => attempt]);
  const cases = { students, truth: criterion, ours: abilities.map(estimateOf) };
  const peers = peerPredictions(
    students.map((student) => ({ student })),
    "ability.py",
    data.folder,
    scale,
  );
  const label = `${data.label}: ${SCALES[scale]}`;
  const thin = abilities.filter((ability) => ability.thin).length;
  const counted = `${label} (${students.length} students, ${thin} thin)`;
  const { ours } = printComparison(counted, CORRELATION, { ...cases, peers }, target);
  const fromMarks = { "Workings from marks alone": abilities.map((ability) => ability.fromMarks.estimate) };
  printComparison(`${label}, beside its marks`, CORRELATION, { ...cases, peers: fromMarks });
  return ours;
}

const estimateOf = ({ estimate }: AbilityEstimate): number => estimate;
const markCount = ({ marks }: Attempt): number => Object.keys(marks ?? {}).length;

/** Each held-out attempt that has a criterion is scored under every one of `variants`, with its labels removed. */
async function crossValidate(
  { items, criterion, heldOutFolds }: DataSet,
  attempts: LabelledAttempt[],
  variants: ((attempt: Attempt, row: number) => Attempt)[],
): Promise<{ abilities: AbilityEstimate[][]; students: string[]; criterion: number[] }> {
  const pooled = { abilities: variants.map((): AbilityEstimate[] => []), students: [] as string[] };
  for (const heldOut of heldOutFolds) {
    const training = attempts.filter(({ fold }) => fold !== heldOut);
    const test = attempts
      .filter(({ fold, student }) => fold === heldOut && criterion.has(student))
      .map(({ student, events, marks, choices }) => ({ student, events, marks, choices }));
    const scorer = await createScorer(await train(training, { items }), await loadOnnxRuntime());
    for (const [index, variant] of variants.entries())
      pooled.abilities[index].push(...(await abilitiesOf(scorer, test.map(variant))));
    pooled.students.push(...test.map(({ student }) => student));
    await scorer.release();
  }
  return { ...pooled, criterion: pooled.students.flatMap((student) => criterion.get(student) ?? []) };
}

/**
 * Follows marks alone as a test grows: first through the logged items, then through any further ones, each in random
 * order. Past the last item it extrapolates by Spearman and Brown's formula, under which 1/r² is linear in 1/length.
 */
async function itemsNeeded(data: DataSet, wanted: number): Promise<string> {
  const longest = Math.round(mean(data.marksOnly, markCount) ?? 0);
  const logged = new Set(data.attempts.flatMap(({ marks }) => Object.keys(marks ?? {})));
  const lengths = [...new Set(range(1, CURVE_POINTS + 1).map((point) => Math.ceil((point * longest) / CURVE_POINTS)))];
  const shortened =
    (length: number, draw: number) =>
    (attempt: Attempt, row: number): Attempt => {
      const marks = shuffler(seededRandom(draw, row))(Object.entries(attempt.marks ?? {}));
      marks.sort(([a], [b]) => Number(logged.has(b)) - Number(logged.has(a)));
      return { ...attempt, marks: Object.fromEntries(marks.slice(0, length)) };
    };
  const variants = lengths.flatMap((length) => range(CURVE_DRAWS).map((draw) => shortened(length, draw)));
  const { abilities, criterion } = await crossValidate(data, data.marksOnly, variants);
  const rs = abilities.map((own) => correlation(own.map(estimateOf), criterion));
  const curve = lengths.map((length, point) => ({
    length,
    r: mean(rs.slice(point * CURVE_DRAWS, (point + 1) * CURVE_DRAWS)) ?? 0,
  }));

  const last = curve[curve.length - 1];
  const reached = curve.findIndex(({ r }) => r >= wanted);
  const atLongest = `${last.length} marks give r ${last.r.toFixed(3)}`;
  if (reached >= 0) {
    const from = curve[reached - 1] ?? { length: 0, r: 0 };
    const to = curve[reached];
    return `${Math.round(from.length + ((to.length - from.length) * (wanted - from.r)) / (to.r - from.r))} (${atLongest})`;
  }
  const slope = linearRegression(curve.slice(1).map(({ length, r }) => [1 / length, r ** -2])).m;
  const inverseLength = 1 / last.length - (last.r ** -2 - wanted ** -2) / slope;
  const guess = slope > 0 && inverseLength > 0 ? `about ${Math.round(1 / inverseLength)}` : "no length would do";
  return `over ${last.length} (${atLongest}); by extrapolation, ${guess}`;
}
