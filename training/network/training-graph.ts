/**
 * The graph of one training step: a batch and the weights in; the loss and the weights' gradients out.
 *
 * Values are [features, rows] at each step, and not the usual [rows, features]. A gate is then one block of memory,
 * and a matrix product repacks only the small operand, which it must do at every step.
 */
import { Graph, type Value } from "../onnx/graph.ts";
import {
  type Block,
  join,
  linear,
  linearByRow,
  lookUp,
  pickSteps,
  relu,
  scale,
  sumSteps,
  totalWidth,
  transpose,
} from "../onnx/operations.ts";
import { recur } from "../onnx/recurrence.ts";
import { Tape } from "../onnx/tape.ts";
import { CELLS, stepCell } from "./cells.ts";
import type { NetworkSpec, NetworkWeights, Pooling } from "./spec.ts";
import { type Direction, directionsOf, isContinuous, matrixName, VERY_LOW, widthsOf } from "./weights.ts";

export const gradientName = (weightName: string): string => `gradient.${weightName}`;

interface Builder {
  tape: Tape;
  spec: NetworkSpec;
  /** [steps, 1, rows]: 1 at a real step, 0 in padding. */
  mask: Value;
  /** The shape [...leading, rows]. */
  shapeOf(...leading: number[]): Value;
}

/**
 * The inputs are those of `trainingFeeds`, and each weight by its name. `parts` and `heads` hold only the batch's own
 * tokens and heads. A graph for `validation` has no dropout and gives only `loss` and `logits`.
 */
export function trainingGraph(spec: NetworkSpec, weights: NetworkWeights, use: "training" | "validation"): Graph {
  const graph = new Graph();
  const tape = new Tape(graph);
  for (const [name, { dims }] of Object.entries(weights)) {
    graph.input(name, "float", name === "parts" || name === "heads" ? [`${name}Used`, ...dims.slice(1)] : dims);
    if (use === "training") tape.watch(name);
  }
  const mask = graph.input("mask", "float", ["steps", 1, "rows"]);
  const rows = graph.op("Shape", [mask], { start: 2 });
  const shapeOf = (...leading: number[]): Value => graph.op("Concat", [graph.ints(...leading), rows], { axis: 0 });
  const builder = { tape, spec, mask, shapeOf };

  let blocks = stepInputs(builder);
  for (let layer = 0; layer < spec.layers; layer++) {
    const inputs = blocks;
    blocks = directionsOf(spec).map((direction) => recurrentPass(builder, inputs, layer, direction));
  }
  const logits = headLogits(builder, pooledFeatures(builder, blocks), use === "training" && spec.dropout > 0);
  const logitGradient = addLoss(graph, spec, logits);
  if (use === "validation") graph.output("logits", logits, "float", ["rows", "outputs"]);
  else {
    const gradientOf = tape.backward([[logits, logitGradient()]]);
    for (const [name, { dims }] of Object.entries(weights))
      graph.output(gradientName(name), gradientOf(name), "float", [`${name}Used`, ...dims.slice(1)]);
  }
  return graph;
}

function stepInputs({ tape, spec }: Builder): Block[] {
  const embedded = lookUp(tape, "parts", tape.graph.input("tokens", "int32", ["steps", "rows"]));
  const blocks = [{ value: transpose(tape, embedded, [0, 2, 1]), width: spec.embeddingWidth }];
  const width = spec.numberWidth;
  if (width > 0) blocks.push({ value: tape.graph.input("numbers", "float", ["steps", width, "rows"]), width });
  return blocks;
}

/** A step's slices of `blocks`, and of the mask that follows them. */
function stepBlocks(blocks: readonly Block[], slices: readonly Value[]): { x: Block[]; mask: Block } {
  const x = blocks.map(({ width }, index) => ({ value: slices[index], width }));
  return { x, mask: { value: slices[blocks.length], width: 1 } };
}

function recurrentPass(builder: Builder, inputs: readonly Block[], layer: number, direction: Direction): Block {
  const { tape, spec, mask } = builder;
  const cell = CELLS[spec.cell];
  const weights = cell.matrices.map((matrix) => matrixName(layer, direction, matrix));
  const outputs = recur(tape, {
    sequences: [...inputs.map(({ value }) => value), mask],
    initial: Array(cell.stateCount).fill(tape.graph.op("ConstantOfShape", [builder.shapeOf(spec.units)])),
    weights,
    reversed: direction === "reverse",
    step(stepTape, slices, previous) {
      const step = { ...stepBlocks(inputs, slices), states: previous, units: spec.units };
      const states = stepCell(stepTape, cell, weights, step);
      return { output: states[0], states };
    },
  });
  // A forward pass runs on into the padding, where the next layer's reversed pass needs zeros.
  const feedsReversed = spec.bidirectional && direction === "forward" && layer + 1 < spec.layers;
  return { value: feedsReversed ? scale(tape, outputs, mask) : outputs, width: spec.units };
}

function denseAtEachStep({ tape, mask }: Builder, inputs: readonly Block[], width: number): Block {
  const value = recur(tape, {
    sequences: [...inputs.map(({ value }) => value), mask],
    initial: [],
    weights: ["stepDense"],
    reversed: false,
    step(stepTape, slices) {
      const step = stepBlocks(inputs, slices);
      return {
        output: relu(stepTape, linear(stepTape, "stepDense", join(stepTape, [...step.x, step.mask]))),
        states: [],
      };
    },
  });
  return { value, width };
}

function pooledFeatures(builder: Builder, states: readonly Block[]): Block[] {
  const { tape, spec, mask } = builder;
  const { graph } = tape;
  const { stepDense } = widthsOf(spec);
  const steps = stepDense ? [denseAtEachStep(builder, states, stepDense)] : states;
  const pool = (blocks: readonly Block[], one: (x: Value, index: number) => Value): Block[] =>
    blocks.map(({ value, width }, index) => ({ value: one(value, index), width }));
  const poolings: Record<Pooling, () => Block[]> = {
    last() {
      const shape = builder.shapeOf(1, spec.units);
      const end = (reversed: number): Value => graph.op("ArgMax", [mask], { select_last_index: 1 - reversed });
      return pool(states, (x, direction) => pickSteps(tape, x, graph.op("Expand", [end(direction), shape])));
    },
    mean() {
      const shares = graph.op("Div", [mask, graph.op("ReduceSum", [mask, graph.ints(0)])]);
      return pool(steps, (x) => sumSteps(tape, x, shares));
    },
    max() {
      const floor = graph.op("Mul", [graph.op("Sub", [graph.scalar(1), mask]), graph.scalar(VERY_LOW)]);
      return pool(steps, (x) => pickSteps(tape, x, graph.op("ArgMax", [graph.op("Add", [x, floor])])));
    },
  };
  return spec.pooling.flatMap((kind) => poolings[kind]());
}

/** [rows, outputs] */
function headLogits(builder: Builder, pooled: readonly Block[], dropsOut: boolean): Value {
  const { tape, spec } = builder;
  const { graph } = tape;
  const width = totalWidth(pooled);
  const whole = join(tape, pooled);
  const blocks = [
    { value: dropsOut ? scale(tape, whole, graph.input("kept", "float", [width, "rows"])) : whole, width },
  ];
  if (spec.expertWidth > 0) {
    const expert = graph.input("expert", "float", ["rows", spec.expertWidth]);
    blocks.push({ value: graph.op("Transpose", [expert]), width: spec.expertWidth });
  }
  blocks.push({ value: graph.op("Expand", [graph.scalar(1), builder.shapeOf(1)]), width: 1 });
  if (spec.hidden) blocks.push({ value: relu(tape, linear(tape, "hidden", join(tape, blocks))), width: spec.hidden });
  const heads = lookUp(tape, "heads", graph.input("headOfRow", "int32", ["rows"]));
  return linearByRow(tape, heads, transpose(tape, join(tape, blocks), [1, 0]));
}

/** Outputs `loss`, the weighted sum over rows. Returns the way to write its gradient for the logits. */
function addLoss(graph: Graph, spec: NetworkSpec, logits: Value): () => Value {
  const wanted = graph.input("wanted", "float", ["rows", "outputs"]);
  const rowWeights = graph.input("rowWeights", "float", ["rows", 1]);
  const weighted = (value: Value): Value => graph.op("Mul", [value, rowWeights]);
  const outputLoss = (terms: Value): void =>
    graph.output("loss", graph.op("ReduceSum", [weighted(terms)], { keepdims: 0 }), "float", []);
  if (isContinuous(spec)) {
    const error = graph.op("Sub", [logits, wanted]);
    outputLoss(graph.op("Mul", [error, error]));
    return () => weighted(graph.op("Add", [error, error]));
  }
  const offered = graph.op("Add", [logits, graph.input("classFloor", "float", ["rows", "outputs"])]);
  const logChances = graph.op("LogSoftmax", [offered]);
  outputLoss(graph.op("Neg", [graph.op("Mul", [logChances, wanted])]));
  return () => weighted(graph.op("Sub", [graph.op("Exp", [logChances]), wanted]));
}
