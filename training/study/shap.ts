/**
 * The PISA study's SHAP summary of one network: each input's mean absolute Shapley value, over held-out students.
 *
 * What is explained is the output: ability in SDs, or the log-odds of the highest score against the lowest. Removing an action
 * deletes it from the sequence. Actions that open and close visits always stay: a network has seen no log without them, and
 * would seem to lean on them. Removing an expert feature sets it to its mean. Those join at the output, so their values
 * are exactly weight × (value − mean), and only the actions' need sampling.
 */
import { setImmediate } from "node:timers/promises";
import { mean, range, rollups, sum } from "d3-array";
import { NO_EVENTS } from "../../core/logs/layout.ts";
import type { SequenceRows } from "../../core/logs/sequences.ts";
import { seededRandom } from "../../core/random.ts";
import type { InputImportance, ShapSummary } from "../../core/study.ts";
import { shapleyValues } from "../explain/shapley.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import type { InputNames } from "./input-names.ts";

/** A network's output for each row. */
export type Predict = (rows: SequenceRows) => Promise<number[]>;

/** Sampling costs a run of the network for each student, action and order. */
const MOST = { students: 40, actions: 24, steps: 6000 };
const ORDER_PAIRS = 2;
const OTHER_ACTIONS = "(all other actions)";
const KEPT = 10;

export async function shapSummary(
  predict: Predict,
  rows: SequenceRows,
  names: InputNames,
  seed: number,
): Promise<ShapSummary> {
  const students = Math.min(
    rows.count,
    MOST.students,
    Math.max(10, Math.floor((MOST.steps * rows.count) / rows.tokens.length)),
  );
  const sample = range(students).map((k) => Math.floor((k * rows.count) / students));
  const actions = await actionImportances(predict, rows, sample, names.actions, seed);
  const expert = await expertImportances(predict, rows, names.expert);
  const all = [...actions, ...expert].filter(({ importance }) => importance > 0);
  const total = sum(all, ({ importance }) => importance);
  return {
    sequenceShare: total > 0 ? toFiveFigures(sum(actions, ({ importance }) => importance) / total) : 1,
    top: all.sort((a, b) => b.importance - a.importance).slice(0, KEPT),
  };
}

function rowsOf(sequences: readonly number[][], expert: Float32Array, expertWidth: number): SequenceRows {
  const steps = sequences.map((tokens) => (tokens.length > 0 ? tokens : [NO_EVENTS]));
  const starts = new Int32Array(steps.length + 1);
  for (const [row, { length }] of steps.entries()) starts[row + 1] = starts[row] + length;
  const count = steps.length;
  const numbers = new Float32Array();
  return {
    count,
    starts,
    tokens: Int32Array.from(steps.flat()),
    numbers,
    numberWidth: 0,
    expert,
    expertWidth,
    heads: new Int32Array(count),
  };
}

async function actionImportances(
  predict: Predict,
  { starts, tokens, expertWidth }: SequenceRows,
  sample: readonly number[],
  names: InputNames["actions"],
  seed: number,
): Promise<InputImportance[]> {
  const sequences = sample.map((row) => Array.from(tokens.subarray(starts[row], starts[row + 1])));
  const counts = rollups(
    sequences.flat().flatMap((token) => names[token] ?? []),
    ({ length }) => length,
    (name) => name,
  );
  const common = new Set(
    counts
      .sort((a, b) => b[1] - a[1])
      .slice(0, MOST.actions)
      .map(([name]) => name),
  );
  const playerOf = names.map((name) => (name === null || common.has(name) ? name : OTHER_ACTIONS));
  const outputsOf = inOneRun((all: number[][]) =>
    predict(rowsOf(all, new Float32Array(all.length * expertWidth), expertWidth)),
  );
  const values = await Promise.all(
    sequences.map(async (sequence, student) => {
      const players = [...new Set(sequence.flatMap((token) => playerOf[token] ?? []))];
      const places = sequence.map((token) => (playerOf[token] === null ? -1 : players.indexOf(playerOf[token])));
      const { values } = await shapleyValues(
        (coalitions) =>
          outputsOf(coalitions.map((present) => sequence.filter((_, step) => present[places[step]] !== 0))),
        players.length,
        ORDER_PAIRS,
        seededRandom(seed, student),
      );
      return new Map(players.map((name, player) => [name, values[player]]));
    }),
  );
  return [...common, OTHER_ACTIONS].map((name) =>
    importanceOf(
      name,
      "action",
      values.map((own) => own.get(name) ?? 0),
    ),
  );
}

async function expertImportances(
  predict: Predict,
  { count, expert, expertWidth }: SequenceRows,
  names: readonly string[],
): Promise<InputImportance[]> {
  // A column's weight is what a 1 in it adds to a row of zeros.
  const probes = new Float32Array((names.length + 1) * expertWidth);
  for (const column of names.keys()) probes[(column + 1) * expertWidth + column] = 1;
  const [zero, ...probed] = await predict(
    rowsOf(
      range(names.length + 1).map(() => []),
      probes,
      expertWidth,
    ),
  );
  return Array.from(
    Map.groupBy(names.keys(), (column) => names[column]),
    ([name, columns]) =>
      importanceOf(
        name,
        "expert",
        range(count).map((row) =>
          sum(columns, (column) => (probed[column] - zero) * expert[row * expertWidth + column]),
        ),
      ),
  );
}

/** Values are taken from their mean, so that an action which everyone takes, to the same effect, counts for nothing. */
function importanceOf(name: string, kind: InputImportance["kind"], values: readonly number[]): InputImportance {
  const centre = mean(values) ?? 0;
  const importance = mean(values, (value) => Math.abs(value - centre)) ?? 0;
  return { name, kind, importance: importance < 1e-5 ? 0 : toFiveFigures(importance) };
}

/** Joins the calls that are made together into one, since opening a network costs more than running it on a few rows. */
function inOneRun<Input>(run: (inputs: Input[]) => Promise<number[]>): (inputs: Input[]) => Promise<number[]> {
  let waiting: Input[] = [];
  let next: Promise<number[]> | undefined;
  return async (inputs) => {
    const first = waiting.push(...inputs) - inputs.length;
    next ??= setImmediate().then(() => {
      const all = waiting;
      waiting = [];
      next = undefined;
      return all.length > 0 ? run(all) : [];
    });
    return (await next).slice(first, first + inputs.length);
  };
}
