/**
 * The three cells, each written once: its weights, its step for training, and its ONNX operator for serving.
 *
 * A weight matrix reads its inputs joined, [x; 1; h], so a bias is the column that meets the 1. That 1 is the step's
 * mask. In padding x and the mask are 0, so a state of 0 stays exactly 0, and a reversed pass starts afresh at a row's
 * real end. Gates are in ONNX's order.
 */
import type { Attribute, Value } from "../onnx/graph.ts";
import { add, type Block, gate, join, linear, split, subtract, tanh } from "../onnx/operations.ts";
import type { Tape } from "../onnx/tape.ts";
import type { Cell } from "./spec.ts";

/** One of a cell's weight matrices: `gates × units` rows, with columns for [x; 1; h], [x; 1] or [1; h]. */
export interface CellMatrix {
  name: string;
  gates: number;
  readsInput: boolean;
  readsState: boolean;
  /** Which of the operator's gates its first rows feed. */
  firstGate: number;
}

export interface CellKind {
  matrices: readonly CellMatrix[];
  gates: number;
  /** The first is the output, h. */
  stateCount: number;
  /** From the product of each matrix, and the states, to the next states. */
  advance(tape: Tape, products: Value[], states: Value[]): Value[];
  operator: string;
  attributes: Record<string, Attribute>;
}

const gatesMatrix = (gates: number): CellMatrix => ({
  name: "gates",
  gates,
  readsInput: true,
  readsState: true,
  firstGate: 0,
});

export const CELLS: Record<Cell, CellKind> = {
  rnn: {
    matrices: [gatesMatrix(1)],
    gates: 1,
    stateCount: 1,
    advance: (tape, [product]) => [tanh(tape, product)],
    operator: "RNN",
    attributes: {},
  },
  gru: {
    matrices: [
      gatesMatrix(2),
      { name: "candidateInput", gates: 1, readsInput: true, readsState: false, firstGate: 2 },
      { name: "candidateState", gates: 1, readsInput: false, readsState: true, firstGate: 2 },
    ],
    gates: 3,
    stateCount: 1,
    // n = tanh(Wx + σ(reset)·Rh);  h' = n + σ(update)·(h − n)
    advance(tape, [gates, fromInput, fromState], [h]) {
      const [update, reset] = split(tape, gates, 2);
      const candidate = tanh(tape, add(tape, fromInput, gate(tape, reset, fromState)));
      return [add(tape, candidate, gate(tape, update, subtract(tape, h, candidate)))];
    },
    operator: "GRU",
    // The form that PyTorch uses, and the only one that cuDNN runs.
    attributes: { linear_before_reset: 1 },
  },
  lstm: {
    matrices: [gatesMatrix(4)],
    gates: 4,
    stateCount: 2,
    // c' = σ(forget)·c + σ(input)·tanh(candidate);  h' = σ(output)·tanh(c')
    advance(tape, [gates], [, c]) {
      const [input, output, forget, candidate] = split(tape, gates, 4);
      const memory = add(tape, gate(tape, forget, c), gate(tape, input, tanh(tape, candidate)));
      return [gate(tape, output, tanh(tape, memory)), memory];
    },
    operator: "LSTM",
    attributes: {},
  },
};

export interface StepInputs {
  x: readonly Block[];
  mask: Block;
  states: Value[];
  units: number;
}

/** One step of a cell. `weights` are in the order of its matrices, and every value is [features, rows]. */
export function stepCell(tape: Tape, cell: CellKind, weights: readonly Value[], step: StepInputs): Value[] {
  const h = { value: step.states[0], width: step.units };
  const products = cell.matrices.map(({ readsInput, readsState }, index) =>
    linear(tape, weights[index], join(tape, [...(readsInput ? step.x : []), step.mask, ...(readsState ? [h] : [])])),
  );
  return cell.advance(tape, products, step.states);
}
