/** A blend's loss and gradient over many examples. They are read dozens of times, so they are first laid end to end. */
import { max, sum } from "d3-array";
import type { BlendInput } from "../../core/logs/blend.ts";
import { softmaxInPlace } from "../../core/maths.ts";

export interface BlendExample<Case extends BlendInput = BlendInput> {
  input: Case;
  /** A place in the case's base, or a z-score. */
  target: number;
  weight: number;
}

interface PackedExamples {
  /** For each example: its head, target and weight; its conditions; its base; and each signal. */
  data: Float64Array;
  signalCount: number;
  conditionCount: number;
  outputs: readonly number[];
}

export function packExamples(
  examples: readonly BlendExample[],
  signals: readonly string[],
  outputs: readonly number[],
): PackedExamples {
  const conditionCount = examples[0]?.input.conditions.length ?? 0;
  const data = new Float64Array(
    sum(examples, ({ input }) => 3 + conditionCount + (1 + signals.length) * outputs[input.head]),
  );
  let at = 0;
  for (const { input, target, weight } of examples) {
    const { head, conditions, base, start = 0 } = input;
    data[at++] = head;
    data[at++] = target;
    data[at++] = weight;
    for (const value of conditions) data[at++] = value;
    for (const value of base) data[at++] = value;
    for (const signal of signals) for (let k = 0; k < base.length; k++) data[at++] = input.signals[signal][start + k];
  }
  return { data, signalCount: signals.length, conditionCount, outputs };
}

/** Returns the loss of a z-score or of logits, and leaves its gradient in their place. */
export function lossInPlace(outputs: Float64Array | number[], target: number): number {
  if (outputs.length === 1) {
    // Squared error over a typical error variance of ½, so that it weighs against the priors as a likelihood would.
    const error = outputs[0] - target;
    outputs[0] = 2 * error;
    return error * error;
  }
  const loss = -outputs[target] + softmaxInPlace(outputs);
  outputs[target] -= 1;
  return loss;
}

/**
 * Returns the weighted loss, and adds its gradient to `gradient`.
 *
 * @param parameters A blend's `logWeights`, then its `headLogWeights` where there are several heads, then its `biases`.
 */
export function blendLoss(
  { data, signalCount, conditionCount, outputs }: PackedExamples,
  parameters: Float64Array,
  gradient: Float64Array,
): number {
  const firstHeadWeight = signalCount * (1 + conditionCount);
  const hasHeadWeights = outputs.length > 1;
  const firstBiases = [firstHeadWeight + (hasHeadWeights ? outputs.length * signalCount : 0)];
  for (const [head, size] of outputs.entries()) firstBiases.push(firstBiases[head] + size);
  const errorsBySize = Array.from({ length: 1 + (max(outputs) ?? 0) }, (_, size) => new Float64Array(size));
  const weights = new Float64Array(signalCount);
  let loss = 0;
  for (let at = 0; at < data.length; ) {
    const head = data[at] | 0;
    const weight = data[at + 2];
    const size = outputs[head];
    const conditions = at + 3;
    const base = conditions + conditionCount;
    const ofHead = firstHeadWeight + head * signalCount;
    const errors = errorsBySize[size];
    for (let k = 0; k < size; k++) errors[k] = data[base + k] + parameters[firstBiases[head] + k];
    for (let signal = 0, own = 0, values = base + size; signal < signalCount; signal++, values += size) {
      let logWeight = parameters[own++] + (hasHeadWeights ? parameters[ofHead + signal] : 0);
      for (let k = 0; k < conditionCount; k++) logWeight += parameters[own++] * data[conditions + k];
      weights[signal] = Math.exp(logWeight);
      for (let k = 0; k < size; k++) errors[k] += weights[signal] * data[values + k];
    }
    loss += weight * lossInPlace(errors, data[at + 1]);
    for (let k = 0; k < size; k++) gradient[firstBiases[head] + k] += weight * errors[k];
    for (let signal = 0, own = 0, values = base + size; signal < signalCount; signal++, values += size) {
      let slope = 0;
      for (let k = 0; k < size; k++) slope += errors[k] * data[values + k];
      slope *= weight * weights[signal];
      gradient[own++] += slope;
      for (let k = 0; k < conditionCount; k++) gradient[own++] += slope * data[conditions + k];
      if (hasHeadWeights) gradient[ofHead + signal] += slope;
    }
    at = base + (1 + signalCount) * size;
  }
  return loss;
}
