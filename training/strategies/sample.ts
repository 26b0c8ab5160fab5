/** An item's traces in the form that the search reads. */
import { ascending } from "d3-array";
import { type FeatureTable, FIRST_MOVE_FEATURE, featuresOf, featureTable } from "../../core/strategies/features.ts";
import { ANSWER, type Trace } from "../../core/strategies/trace.ts";
import { HANDFUL } from "./item-work.ts";

export interface Row {
  trace: Trace;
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
  const rows = traces.map((trace) => {
    const row: Row = { trace, flags: [], steps: [] };
    for (const feature of featuresOf(table, trace)) {
      if (feature >= firstStep) row.steps.push(feature);
      else if (feature >= FIRST_MOVE_FEATURE && feature !== FIRST_MOVE_FEATURE + ANSWER) row.flags.push(feature);
    }
    return row;
  });
  return { table, rows, moveOf, contextOf };
}

/** How many of the traces take each step, by previous × move count + move. */
export function stepTakers(moveCount: number, traces: readonly Trace[]): Int32Array {
  const takers = new Int32Array((moveCount + 1) * moveCount);
  const lastTaker = new Int32Array(takers.length).fill(-1);
  for (const [student, { moves }] of traces.entries()) {
    let previous = moveCount;
    for (const move of moves) {
      const step = previous * moveCount + move;
      if (lastTaker[step] !== student) takers[step]++;
      lastTaker[step] = student;
      previous = move;
    }
  }
  return takers;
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
