/**
 * Learns what ability leaves out: links between items, such as parts of one question or a shared topic. For item j,
 *
 *   correction = bias[j] + Σ direct[i][j] + readout[j] · relu(hiddenBias[j] + Σ embedding[i])
 *
 * is added to IRT's logit, the sums running over the other items' marks. Every item's sum is the student's total less
 * its own term, so all the items cost one pass. Each item's vectors average 0 over the cohort: no mark adds nothing.
 */
import { range, shuffler } from "d3-array";
import { randomNormal } from "d3-random";
import { type MarkedItem, maxMark } from "../../core/marks/model.ts";
import { clamp, sigmoid } from "../../core/maths.ts";
import type { Random } from "../../core/random.ts";
import { MISSING, type Responses, scoreFrequencies } from "./responses.ts";

/** A mark enters as one of five levels: nothing, or the quarter of the maximum that it falls in. */
export const LEVELS = 5;
export const levelOf = (item: MarkedItem, k: number): number => Math.ceil((4 * item.scoreValues[k]) / maxMark(item));

export const HIDDEN_UNITS = 32;

export interface LinksWeights {
  /** For each item and level: the embedding, then the direct weight on each item. */
  inputs: Float64Array;
  /** For each item: the hidden bias, the readout, then the bias. */
  outputs: Float64Array;
}

export interface LinksNetwork extends LinksWeights {
  /** How many other items a student had marks on in training, on average. */
  usualOthers: number;
}

export const OUTPUT_WIDTH = 2 * HIDDEN_UNITS + 1;

const BATCH = 64;
const PEAK_RATE = 0.006;
/** Ten epochs, but enough steps to converge on a small cohort, and no more than a national one needs. */
const [EPOCHS, MIN_STEPS, MAX_STEPS] = [10, 200, 4000];
/** Each student's share of the L2 penalties, times √students: their pull fades as fast as the noise does. */
const DIRECT_PENALTY = 1;
const HIDDEN_PENALTY = 0.27;

/** `irtLogits` holds each student's logit of passing each item, from their other items. */
export function fitLinksNetwork(responses: Responses, irtLogits: Float32Array, random: Random): LinksNetwork {
  const { students, items, scores } = responses;
  const inputWidth = HIDDEN_UNITS + items.length;
  const marksEach = scores.reduce((total, score) => total + Number(score !== MISSING), 0) / students;
  const weights = startingWeights(items.length, marksEach, random);
  const gradient = { inputs: weights.inputs.map(() => 0), outputs: weights.outputs.map(() => 0) };
  const addGradient = gradientOf(responses, irtLogits, weights, gradient);
  const [moveInputs, moveOutputs] = [adam(weights.inputs, gradient.inputs), adam(weights.outputs, gradient.outputs)];
  const [directPull, hiddenPull] = [DIRECT_PENALTY, HIDDEN_PENALTY].map(
    (penalty) => (penalty * BATCH) / Math.sqrt(students),
  );
  const levelShares = scoreFrequencies(responses).map((frequencies, j) => {
    const shares = new Float64Array(LEVELS);
    for (const [k, frequency] of frequencies.entries()) shares[levelOf(items[j], k)] += frequency;
    return shares;
  });
  const steps = clamp(Math.ceil((EPOCHS * students) / BATCH), MIN_STEPS, MAX_STEPS);
  const [order, shuffle] = [range(students), shuffler(random)];
  for (let step = 1, next = 0; step <= steps; step++) {
    for (let i = 0; i < BATCH; i++, next = (next + 1) % students) addGradient((next ? order : shuffle(order))[next]);
    // A short warm-up, a straight fall to 0, and Adam's correction for its running mean square starting at 0.
    const rate = PEAK_RATE * Math.min(1, step / 20) * (1 - (step - 1) / steps) * Math.sqrt(1 - 0.99 ** step);
    levelShares.forEach((shares, j) => {
      const first = j * LEVELS * inputWidth;
      // The gradient with respect to the weights before centring.
      subtractAcrossLevels(gradient.inputs, first, inputWidth, ONES, shares);
      for (let level = 0, start = first; level < LEVELS; level++, start += inputWidth) {
        if (!shares[level]) continue;
        moveInputs(start, start + HIDDEN_UNITS, rate, hiddenPull);
        moveInputs(start + HIDDEN_UNITS, start + inputWidth, rate, directPull);
      }
      subtractAcrossLevels(weights.inputs, first, inputWidth, shares, ONES);
    });
    moveOutputs(0, weights.outputs.length, rate, hiddenPull);
  }
  return { ...weights, usualOthers: Math.max(1, marksEach - 1) };
}

function startingWeights(items: number, marksEach: number, random: Random): LinksWeights {
  const normal = randomNormal.source(random)(0, 1);
  const inputWidth = HIDDEN_UNITS + items;
  return {
    inputs: new Float64Array(items * LEVELS * inputWidth).map((_, i) =>
      i % inputWidth < HIDDEN_UNITS ? (0.5 * normal()) / Math.sqrt(marksEach) : 0,
    ),
    outputs: new Float64Array(items * OUTPUT_WIDTH).map((_, i) =>
      i % OUTPUT_WIDTH < HIDDEN_UNITS ? 0 : 0.05 * normal(),
    ),
  };
}

/** A function that takes one Adam step on a range of the weights, and clears their gradient. */
function adam(
  weights: Float64Array,
  gradient: Float64Array,
): (start: number, end: number, rate: number, pull: number) => void {
  const [mean, meanSquare] = [new Float64Array(weights.length), new Float64Array(weights.length)];
  return (start, end, rate, pull) => {
    for (let i = start; i < end; i++) {
      const slope = gradient[i] + pull * weights[i];
      mean[i] += 0.1 * (slope - mean[i]);
      meanSquare[i] += 0.01 * (slope * slope - meanSquare[i]);
      weights[i] -= (rate * mean[i]) / (Math.sqrt(meanSquare[i]) + 1e-3);
      gradient[i] = 0;
    }
  };
}

const ONES = new Float64Array(LEVELS).fill(1);

/** Over one item's rows: row[level] −= scatter[level] · Σ gather[l] · row[l]. */
function subtractAcrossLevels(
  values: Float64Array,
  first: number,
  width: number,
  gather: Float64Array,
  scatter: Float64Array,
): void {
  for (let i = first; i < first + width; i++) {
    let total = 0;
    for (let level = 0; level < LEVELS; level++) total += gather[level] * values[i + level * width];
    for (let level = 0; level < LEVELS; level++) values[i + level * width] -= scatter[level] * total;
  }
}

/** A function that adds one student's gradient of the log loss into `gradient`. */
function gradientOf(
  { items, scores, passes }: Responses,
  irtLogits: Float32Array,
  { inputs, outputs }: LinksWeights,
  gradient: LinksWeights,
): (row: number) => void {
  const width = items.length;
  const inputWidth = HIDDEN_UNITS + width;
  const starts = items.map((item, j) =>
    Int32Array.from(item.scoreValues, (_, k) => (j * LEVELS + levelOf(item, k)) * inputWidth),
  );
  const [total, totalGradient] = [new Float64Array(inputWidth), new Float64Array(inputWidth)];
  const hidden = new Float64Array(HIDDEN_UNITS);
  const { inputs: inputGradient, outputs: outputGradient } = gradient;
  return (row) => {
    total.fill(0);
    totalGradient.fill(0);
    for (let j = 0; j < width; j++) {
      if (scores[row * width + j] === MISSING) continue;
      const own = starts[j][scores[row * width + j]];
      for (let i = 0; i < inputWidth; i++) total[i] += inputs[own + i];
    }
    for (let j = 0; j < width; j++) {
      if (scores[row * width + j] === MISSING) continue;
      const own = starts[j][scores[row * width + j]];
      const biases = j * OUTPUT_WIDTH;
      const readout = biases + HIDDEN_UNITS;
      let logit = irtLogits[row * width + j] + outputs[readout + HIDDEN_UNITS];
      logit += total[HIDDEN_UNITS + j] - inputs[own + HIDDEN_UNITS + j];
      for (let h = 0; h < HIDDEN_UNITS; h++) {
        const sum = total[h] - inputs[own + h] + outputs[biases + h];
        // relu, without a branch that would be mispredicted half the time.
        hidden[h] = 0.5 * (sum + Math.abs(sum));
        logit += hidden[h] * outputs[readout + h];
      }
      const error = sigmoid(logit) - passes[row * width + j];
      outputGradient[readout + HIDDEN_UNITS] += error;
      totalGradient[HIDDEN_UNITS + j] = error;
      inputGradient[own + HIDDEN_UNITS + j] -= error;
      for (let h = 0; h < HIDDEN_UNITS; h++) {
        const back = error * outputs[readout + h] * +(hidden[h] > 0);
        outputGradient[readout + h] += error * hidden[h];
        outputGradient[biases + h] += back;
        inputGradient[own + h] -= back;
        totalGradient[h] += back;
      }
    }
    for (let j = 0; j < width; j++) {
      if (scores[row * width + j] === MISSING) continue;
      const own = starts[j][scores[row * width + j]];
      for (let i = 0; i < inputWidth; i++) inputGradient[own + i] += totalGradient[i];
    }
  };
}
