/** An item's traces in the form that the search reads. */
import { ascending } from "d3-array";
import { type FeatureTable, FIRST_MOVE_FEATURE, featuresOf, featureTable } from "../../core/strategies/features.ts";
import { ANSWER, type Trace } from "../../core/strategies/trace.ts";
import { HANDFUL } from "./item-work.ts";

export interface Row {
  trace: Trace;
  /** How many it stands for. */
  students: number;
  /** Features that a trace has or lacks: the moves that it holds, and the sides of thresholds that it is on. */
  flags: number[];
  /** A step's feature for each move. */
  steps: number[];
}

export interface Sample {
  table: FeatureTable;
  rows: Row[];
  /**
   * For each step's feature: its move, and its context, which is the move before it. The start has the context after the
   * last move's, and all rare steps share the one after that.
   */
  moveOf: Uint8Array;
  contextOf: Uint8Array;
}

const MOST_STEPS = 200;
const LEAST_STEP_SHARE = 0.01;

export function sampleOf(moves: string[][], traces: readonly Trace[]): Sample {
  const moveCount = moves.length;
  const table = featureTable({ moves, steps: commonSteps(moveCount, traces), thresholds: [] });
  const { firstStep, firstThreshold, spec } = table;
  const moveOf = new Uint8Array(firstThreshold);
  const contextOf = new Uint8Array(firstThreshold).fill(moveCount + 1);
  for (let move = 0; move < moveCount; move++) moveOf[firstStep + move] = move;
  for (const step of spec.steps) {
    moveOf[table.stepFeatures[step]] = step % moveCount;
    contextOf[table.stepFeatures[step]] = Math.floor(step / moveCount);
  }
  const features = traces.map((trace) => featuresOf(table, trace));
  const holders = holdersOf(features, firstThreshold);
  const rows = traces.map((trace, place) => {
    const row: Row = { trace, students: 1, flags: [], steps: [] };
    for (const feature of features[place]) {
      if (holders[feature] < HANDFUL) continue;
      if (feature >= firstStep) row.steps.push(feature);
      else if (feature >= FIRST_MOVE_FEATURE && feature !== FIRST_MOVE_FEATURE + ANSWER) row.flags.push(feature);
    }
    return row;
  });
  return { table, rows, moveOf, contextOf };
}

/** For each whole number below `size`, how many of the lists hold it. */
export function holdersOf(lists: readonly (readonly number[])[], size: number): Int32Array {
  const holders = new Int32Array(size);
  const lastHolder = new Int32Array(size).fill(-1);
  for (let list = 0; list < lists.length; list++) {
    for (const value of lists[list]) {
      if (lastHolder[value] !== list) holders[value]++;
      lastHolder[value] = list;
    }
  }
  return holders;
}

/** How many of the traces take each step, by previous × move count + move. */
export function stepTakers(moveCount: number, traces: readonly Trace[]): Int32Array {
  const steps = traces.map(({ moves }) =>
    moves.map((move, k) => (k > 0 ? moves[k - 1] : moveCount) * moveCount + move),
  );
  return holdersOf(steps, (moveCount + 1) * moveCount);
}

function commonSteps(moveCount: number, traces: readonly Trace[]): number[] {
  const takers = stepTakers(moveCount, traces);
  const fewest = Math.max(HANDFUL, LEAST_STEP_SHARE * traces.length);
  return [...takers.keys()]
    .filter((step) => takers[step] >= fewest)
    .sort((a, b) => takers[b] - takers[a] || a - b)
    .slice(0, MOST_STEPS)
    .sort(ascending);
}
