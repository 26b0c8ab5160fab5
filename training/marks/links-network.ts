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

const E = (n: string, d: number): number => Number(process.env[n] ?? d);
/** A mark enters as one of five levels: nothing, or the quarter of the maximum that it falls in. */
export const LEVELS = 5;
export const levelOf = (item: MarkedItem, k: number): number => Math.ceil((4 * item.scoreValues[k]) / maxMark(item));

export const HIDDEN_UNITS = E("H", 32);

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

const BATCH = E("B", 64);
const PEAK_RATE = E("LR", 0.01);
const EPOCHS = E("EP", 8);
/** Precisions of normal priors, so that their pull fades as the cohort grows. */
const DIRECT_PRECISION = E("PD", 30);
const HIDDEN_PRECISION = E("PH", 10);

/** `irtLogits` holds each student's logit of passing each item, from their other items. */
export function fitLinksNetwork(responses: Responses, irtLogits: Float32Array, random: Random): LinksNetwork {
  const { students, items, scores } = responses;
  const inputWidth = HIDDEN_UNITS + items.length;
  const zeros = (): LinksWeights => ({
    inputs: new Float64Array(items.length * LEVELS * inputWidth),
    outputs: new Float64Array(items.length * OUTPUT_WIDTH),
  });
  const [weights, gradient, momentum, energy] = [zeros(), zeros(), zeros(), zeros()];
  const normal = randomNormal.source(random)(0, 1);
  const marksEach = scores.reduce((total, score) => total + Number(score !== MISSING), 0) / students;
  weights.inputs = weights.inputs.map((_, i) =>
    i % inputWidth < HIDDEN_UNITS ? (E("I1", 0.5) * normal()) / Math.sqrt(marksEach) : 0,
  );
  weights.outputs = weights.outputs.map((_, i) => (i % OUTPUT_WIDTH < HIDDEN_UNITS ? 0 : E("I2", 0.05) * normal()));
  const levelShares = scoreFrequencies(responses).map((frequencies, j) => {
    const shares = new Float64Array(LEVELS);
    for (const [k, frequency] of frequencies.entries()) shares[levelOf(items[j], k)] += frequency;
    return shares;
  });
  const addGradient = gradientOf(responses, irtLogits, weights, gradient);
  const steps = clamp(Math.ceil((EPOCHS * students) / BATCH), E("MINS", 200), E("MAXS", 4000));
  const order = range(students);
  const shuffle = shuffler(random);
  for (let step = 1, next = 0; step <= steps; step++) {
    for (let i = 0; i < BATCH; i++, next = (next + 1) % students) addGradient((next ? order : shuffle(order))[next]);
    const rate = PEAK_RATE * Math.min(1, step / 20) * (1 - (step - 1) / steps) * Math.sqrt(1 - 0.99 ** step);
    const adam = (part: keyof LinksWeights, start: number, end: number, precision: number): void => {
      const [w, g, m, v] = [weights[part], gradient[part], momentum[part], energy[part]];
      const pull = (precision * BATCH) / students;
      for (let i = start; i < end; i++) {
        const slope = g[i] + pull * w[i];
        m[i] += 0.1 * (slope - m[i]);
        v[i] += 0.01 * (slope * slope - v[i]);
        w[i] -= (rate * m[i]) / (Math.sqrt(v[i]) + E_EPS);
        g[i] = 0;
      }
    };
    levelShares.forEach((shares, j) => {
      const first = j * LEVELS * inputWidth;
      for (let i = 0; i < inputWidth; i++) {
        let total = 0;
        for (let level = 0; level < LEVELS; level++) total += gradient.inputs[first + level * inputWidth + i];
        for (let level = 0; level < LEVELS; level++)
          gradient.inputs[first + level * inputWidth + i] -= shares[level] * total;
      }
      for (let level = 0; level < LEVELS; level++) {
        if (!shares[level]) continue;
        const start = first + level * inputWidth;
        adam("inputs", start, start + HIDDEN_UNITS, HIDDEN_PRECISION);
        adam("inputs", start + HIDDEN_UNITS, start + inputWidth, DIRECT_PRECISION);
      }
      for (let i = 0; i < inputWidth; i++) {
        let mean = 0;
        for (let level = 0; level < LEVELS; level++)
          mean += shares[level] * weights.inputs[first + level * inputWidth + i];
        for (let level = 0; level < LEVELS; level++) weights.inputs[first + level * inputWidth + i] -= mean;
      }
    });
    adam("outputs", 0, weights.outputs.length, HIDDEN_PRECISION);
  }
  return { ...weights, usualOthers: Math.max(1, marksEach - 1) };
}
const E_EPS = E("EPS", 1e-3);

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
