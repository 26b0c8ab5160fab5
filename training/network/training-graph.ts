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
  split,
  sumSteps,
  totalWidth,
  transpose,
} from "../onnx/operations.ts";
import { type Recurred, recur } from "../onnx/recurrence.ts";
import { Tape } from "../onnx/tape.ts";
import { CELLS, cellPattern } from "./cells.ts";
import type { NetworkSpec, NetworkWeights, Pooling } from "./spec.ts";
import { cellName, type Direction, directionsOf, expertScale, isContinuous, VERY_LOW } from "./weights.ts";

export const gradientName = (weightName: string): string => `gradient.${weightName}`;

interface Builder {
  tape: Tape;
  spec: NetworkSpec;
  /** [steps, 1, rows]: 1 at a real step, 0 in padding. */
  mask: Value;
  /** [1, rows] */
  ones: Value;
}

/**
 * The inputs are those of `TrainingFeeds`, and the dropout mask `kept`. `parts` and `heads` hold only the batch's own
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
  const builder = { tape, spec, mask, ones: graph.op("Gather", [mask, graph.constant(Int32Array.of(-1), [])]) };

  const first = recurrentLayer(builder, 0, stepInputs(builder));
  const top = spec.layers === 2 ? recurrentLayer(builder, 1, first.steps()) : first;
  const logits = headLogits(builder, pooledFeatures(builder, top), use === "training");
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

/** One matrix × [x; mask; further], from a step's slices of `inputs` and of the mask. */
function stepProduct(tape: Tape, matrix: Value, inputs: readonly Block[], slices: Value[], ...further: Block[]): Value {
  const blocks = slices.map((value, index) => ({ value, width: inputs[index]?.width ?? 1 }));
  return linear(tape, matrix, join(tape, [...blocks, ...further]));
}

function recurrentPass(builder: Builder, layer: number, direction: Direction, inputs: readonly Block[]): Recurred {
  const { tape, spec, mask, ones } = builder;
  const { graph } = tape;
  const { bands, stateCount, advance } = CELLS[spec.cell];
  const { data, dims } = cellPattern(spec.cell, totalWidth(inputs), spec.units);
  const name = cellName(layer, direction);
  const matrix = data.includes(0) ? scale(tape, name, graph.constant(data, dims)) : name;
  // Made so that its shape is inferred, which lets ONNX Runtime reuse buffers inside the loop.
  const zeros = graph.op("Mul", [graph.constant(new Float32Array(spec.units), [spec.units, 1]), ones]);
  return recur(tape, {
    sequences: [...inputs.map(({ value }) => value), mask],
    initial: Array(stateCount).fill(zeros),
    weights: [matrix],
    reversed: direction === "reverse",
    step(stepTape, slices, previous) {
      const product = stepProduct(stepTape, matrix, inputs, slices, { value: previous[0], width: spec.units });
      const states = advance(stepTape, split(stepTape, product, bands.length), previous);
      return { output: states[0], states };
    },
  });
}

/** A block for each direction. Each is written only when asked for. */
interface LayerOutputs {
  /** With zeros in padding. */
  steps(): Block[];
  last(): Block[];
}

/** Padding comes before a row, so the forward pass meets it first, and the reversed pass runs on into it. */
function recurrentLayer(builder: Builder, layer: number, inputs: readonly Block[]): LayerOutputs {
  const { tape, spec, mask } = builder;
  const { graph } = tape;
  const [forward, reverse] = directionsOf(spec).map((direction) => recurrentPass(builder, layer, direction, inputs));
  const both = (ahead: Value, behind: () => Value): Block[] =>
    (reverse ? [ahead, behind()] : [ahead]).map((value) => ({ value, width: spec.units }));
  const firstSteps = (): Value =>
    graph.op("Add", [graph.constant(new BigInt64Array(spec.units), [1, spec.units, 1]), graph.op("ArgMax", [mask])]);
  return {
    steps: () => both(forward.outputs, () => scale(tape, reverse.outputs, mask)),
    last: () => both(forward.finals[0], () => pickSteps(tape, reverse.outputs, firstSteps())),
  };
}

function denseAtEachStep({ tape, mask }: Builder, inputs: readonly Block[], width: number): Block {
  const { outputs } = recur(tape, {
    sequences: [...inputs.map(({ value }) => value), mask],
    initial: [],
    weights: ["stepDense"],
    reversed: false,
    step: (stepTape, slices) => ({
      output: relu(stepTape, stepProduct(stepTape, "stepDense", inputs, slices)),
      states: [],
    }),
  });
  return { value: outputs, width };
}

function pooledFeatures(builder: Builder, top: LayerOutputs): Block[] {
  const { tape, spec, mask } = builder;
  const { graph } = tape;
  if (spec.pooling.every((kind) => kind === "last")) return top.last();
  const steps = spec.stepDense ? [denseAtEachStep(builder, top.steps(), spec.stepDense)] : top.steps();
  const pool = (one: (x: Value) => Value): Block[] => steps.map(({ value, width }) => ({ value: one(value), width }));
  const poolings: Record<Pooling, () => Block[]> = {
    last: top.last,
    mean() {
      const lengths = graph.op("ReduceSum", [mask, graph.ints(0)], { keepdims: 0 });
      return pool((x) => scale(tape, sumSteps(tape, x), graph.op("Reciprocal", [lengths])));
    },
    max() {
      const floor = graph.op("Mul", [graph.op("Sub", [graph.scalar(1), mask]), graph.scalar(VERY_LOW)]);
      return pool((x) => pickSteps(tape, x, graph.op("ArgMax", [graph.op("Add", [x, floor])])));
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
    blocks.push({
      value: graph.op("Transpose", [graph.op("Mul", [expert, graph.scalar(expertScale(spec))])]),
      width: spec.expertWidth,
    });
  }
  blocks.push({ value: builder.ones, width: 1 });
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
