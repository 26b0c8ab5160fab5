/**
 * Learns what ability leaves out: links between items, such as parts of one question or a shared topic. For item j,
 *
 *   correction = bias[j] + Σ direct[i][j] + readout[j] · relu(hiddenBias[j] + Σ embedding[i])
 *
 * is added to IRT's logit, the sums running over the other items' marks. Every item's sum is the student's total less
 * its ownStart term, so all the items cost one pass. Each item's vectors average 0 over the cohort: no mark adds nothing.
 *
 * Sharing the sum between items is the device of NADE (Larochelle and Murray, 2011). The weights minimise the log loss
 * of passing each item, with L2 penalties, by Adam.
 */
import { range, shuffler } from "d3-array";
import { randomNormal } from "d3-random";
import { type MarkedItem, maxMark } from "../../core/marks/model.ts";
import { clamp, sigmoid } from "../../core/maths.ts";
import type { Random } from "../../core/random.ts";
import { adamUpdate, optimiserState } from "../optimise/update-rules.ts";
import { MISSING, type Responses, scoreFrequencies } from "./responses.ts";

/** A mark enters as one of five levels: nothing, or the quarter of the maximum that it falls in. */
export const LEVELS = 5;
export const levelOf = (item: MarkedItem, k: number): number => Math.ceil((4 * item.scoreValues[k]) / maxMark(item));

export const HIDDEN_UNITS = 32;

interface LinksWeights {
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

const ADAM = { beta2: 0.99, epsilon: 1e-3 };
const WARM_UP_STEPS = 20;
const BATCH_SIZE = 64;
const PEAK_RATE = 0.006;
/** So many epochs on a fold and as many again on everyone, but enough steps to converge on a small cohort, and no more than a national one needs. */
const EPOCHS = 5;
const MIN_STEPS = 200;
const MAX_STEPS = 4000;
/** Each student's share of the L2 penalties, times √students: their effect fades as fast as the noise does. */
const DIRECT_PENALTY = 1;
const HIDDEN_PENALTY = 0.27;

/**
 * @param irtLogits Each student's logit of passing each item, from their other items.
 * @param start A network that was fitted to some of these students.
 */
export function fitLinksNetwork(
  responses: Responses,
  irtLogits: Float32Array,
  random: Random,
  start?: LinksNetwork,
): LinksNetwork {
  const { students, items, scores } = responses;
  const inputWidth = HIDDEN_UNITS + items.length;
  const marksPerStudent = scores.reduce((total, score) => total + Number(score !== MISSING), 0) / students;
  const weights = start
    ? { inputs: start.inputs.slice(), outputs: start.outputs.slice() }
    : initialWeights(items.length, marksPerStudent, random);
  const gradient = { inputs: weights.inputs.map(() => 0), outputs: weights.outputs.map(() => 0) };
  const addGradient = gradientAccumulator(responses, irtLogits, weights, gradient);
  const updateInputs = adam(weights.inputs, gradient.inputs);
  const updateOutputs = adam(weights.outputs, gradient.outputs);
  const directL2 = (DIRECT_PENALTY * BATCH_SIZE) / Math.sqrt(students);
  const hiddenL2 = (HIDDEN_PENALTY * BATCH_SIZE) / Math.sqrt(students);
  const levelShares = scoreFrequencies(responses).map((frequencies, j) => {
    const shares = new Float64Array(LEVELS);
    for (const [k, frequency] of frequencies.entries()) shares[levelOf(items[j], k)] += frequency;
    return shares;
  });
  const steps = clamp(Math.ceil((EPOCHS * students) / BATCH_SIZE), MIN_STEPS, MAX_STEPS);
  const order = range(students);
  const shuffle = shuffler(random);
  for (let step = 1, next = 0; step <= steps; step++) {
    for (let i = 0; i < BATCH_SIZE; i++, next = (next + 1) % students)
      addGradient((next ? order : shuffle(order))[next]);
    // A short warm-up, a straight fall to 0, and Adam's correction for its running mean square starting at 0.
    const rate =
      PEAK_RATE * Math.min(1, step / WARM_UP_STEPS) * (1 - (step - 1) / steps) * Math.sqrt(1 - ADAM.beta2 ** step);
    levelShares.forEach((shares, j) => {
      const first = j * LEVELS * inputWidth;
      // The gradient with respect to the weights before centring.
      subtractAcrossLevels(gradient.inputs, first, inputWidth, ONES, shares);
      for (let level = 0, row = first; level < LEVELS; level++, row += inputWidth) {
        if (!shares[level]) continue;
        updateInputs(row, HIDDEN_UNITS, rate, hiddenL2);
        updateInputs(row + HIDDEN_UNITS, items.length, rate, directL2);
      }
      subtractAcrossLevels(weights.inputs, first, inputWidth, shares, ONES);
    });
    updateOutputs(0, weights.outputs.length, rate, hiddenL2);
    gradient.inputs.fill(0);
    gradient.outputs.fill(0);
  }
  return { ...weights, usualOthers: Math.max(1, marksPerStudent - 1) };
}

function initialWeights(items: number, marksPerStudent: number, random: Random): LinksWeights {
  const normal = randomNormal.source(random)(0, 1);
  const inputWidth = HIDDEN_UNITS + items;
  return {
    inputs: new Float64Array(items * LEVELS * inputWidth).map((_, i) =>
      i % inputWidth < HIDDEN_UNITS ? (0.5 * normal()) / Math.sqrt(marksPerStudent) : 0,
    ),
    outputs: new Float64Array(items * OUTPUT_WIDTH).map((_, i) =>
      i % OUTPUT_WIDTH < HIDDEN_UNITS ? 0 : 0.05 * normal(),
    ),
  };
}

/** A function that takes one Adam step on a range of the weights. */
function adam(
  weights: Float64Array,
  gradient: Float64Array,
): (start: number, count: number, rate: number, l2: number) => void {
  const state = optimiserState(weights);
  const { beta2, epsilon } = ADAM;
  return (start, count, rate, l2) => {
    const update = { start, count, gradient, gradientStart: start, gradientScale: 1, rate, decayFactor: 1 };
    adamUpdate(state, update, { beta2, epsilon, l2 });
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
function gradientAccumulator(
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
  const total = new Float64Array(inputWidth);
  const totalGradient = new Float64Array(inputWidth);
  const hidden = new Float64Array(HIDDEN_UNITS);
  const { inputs: inputGradient, outputs: outputGradient } = gradient;
  return (row) => {
    total.fill(0);
    totalGradient.fill(0);
    for (let j = 0; j < width; j++) {
      if (scores[row * width + j] === MISSING) continue;
      const ownStart = starts[j][scores[row * width + j]];
      for (let i = 0; i < inputWidth; i++) total[i] += inputs[ownStart + i];
    }
    for (let j = 0; j < width; j++) {
      if (scores[row * width + j] === MISSING) continue;
      const ownStart = starts[j][scores[row * width + j]];
      const biases = j * OUTPUT_WIDTH;
      const readout = biases + HIDDEN_UNITS;
      let logit = irtLogits[row * width + j] + outputs[readout + HIDDEN_UNITS];
      logit += total[HIDDEN_UNITS + j] - inputs[ownStart + HIDDEN_UNITS + j];
      for (let h = 0; h < HIDDEN_UNITS; h++) {
        const sum = total[h] - inputs[ownStart + h] + outputs[biases + h];
        // relu, without a branch that would be mispredicted half the time.
        hidden[h] = 0.5 * (sum + Math.abs(sum));
        logit += hidden[h] * outputs[readout + h];
      }
      const error = sigmoid(logit) - passes[row * width + j];
      outputGradient[readout + HIDDEN_UNITS] += error;
      totalGradient[HIDDEN_UNITS + j] = error;
      inputGradient[ownStart + HIDDEN_UNITS + j] -= error;
      for (let h = 0; h < HIDDEN_UNITS; h++) {
        const hiddenGradient = error * outputs[readout + h] * +(hidden[h] > 0);
        outputGradient[readout + h] += error * hidden[h];
        outputGradient[biases + h] += hiddenGradient;
        inputGradient[ownStart + h] -= hiddenGradient;
        totalGradient[h] += hiddenGradient;
      }
    }
    for (let j = 0; j < width; j++) {
      if (scores[row * width + j] === MISSING) continue;
      const ownStart = starts[j][scores[row * width + j]];
      for (let i = 0; i < inputWidth; i++) inputGradient[ownStart + i] += totalGradient[i];
    }
  };
}
