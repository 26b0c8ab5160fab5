/**
 * Moves the weights in place. It runs here and not in the graph, because there every table, and both its moments,
 * would be copied and rewritten whole at each step. A row that a batch does not use is left as it is.
 */
import { clamp } from "../../core/maths.ts";
import type { NetworkWeights, Schedule } from "./spec.ts";
import type { RowGradients } from "./table.ts";

/** A weight, with the optimiser's two running means of each of its values, and each row's count of updates. */
interface Tracked {
  values: Float32Array;
  first: Float64Array;
  second: Float64Array;
  updates: Int32Array;
}

/** `count` values from `start` take the gradients from `gradientStart`, times `gradientScale`. */
interface Update {
  start: number;
  count: number;
  gradient: Float32Array;
  gradientStart: number;
  gradientScale: number;
  rate: number;
  /** What weight decay leaves of a value. */
  kept: number;
  /** 1 at the row's first update. */
  number: number;
}

const ADAM = { beta1: 0.9, beta2: 0.999, epsilon: 1e-8 };
const ADADELTA = { rho: 0.95, epsilon: 1e-6 };

/** Loshchilov and Hutter (2019). */
function adamW({ values, first, second }: Tracked, update: Update): void {
  const { start, count, gradient, gradientStart, gradientScale, kept } = update;
  const { beta1, beta2 } = ADAM;
  const correction = Math.sqrt(1 - beta2 ** update.number);
  const rate = (update.rate * correction) / (1 - beta1 ** update.number);
  const epsilon = ADAM.epsilon * correction;
  for (let i = start, j = gradientStart; i < start + count; i++, j++) {
    const g = gradient[j] * gradientScale;
    const mean = beta1 * first[i] + (1 - beta1) * g;
    const meanSquare = beta2 * second[i] + (1 - beta2) * g * g;
    first[i] = mean;
    second[i] = meanSquare;
    values[i] = kept * values[i] - (rate * mean) / (Math.sqrt(meanSquare) + epsilon);
  }
}

/** Zeiler (2012). `first` holds the mean squared move, and `second` the mean squared gradient. */
function adadelta({ values, first, second }: Tracked, update: Update): void {
  const { start, count, gradient, gradientStart, gradientScale, rate, kept } = update;
  const { rho, epsilon } = ADADELTA;
  for (let i = start, j = gradientStart; i < start + count; i++, j++) {
    const g = gradient[j] * gradientScale;
    second[i] = rho * second[i] + (1 - rho) * g * g;
    const move = g * Math.sqrt((first[i] + epsilon) / (second[i] + epsilon));
    first[i] = rho * first[i] + (1 - rho) * move * move;
    values[i] = kept * values[i] - rate * move;
  }
}

const RULES = { adamw: adamW, adadelta };

/** A table's gradient is for some of its rows; any other weight's is whole. */
export type Gradients = Record<string, RowGradients | { rows?: undefined; gradient: Float32Array }>;

export class Optimiser {
  readonly #tracked: Record<string, Tracked> = {};
  readonly #schedule: Schedule;

  constructor(weights: NetworkWeights, schedule: Schedule) {
    this.#schedule = schedule;
    for (const [name, { data, dims }] of Object.entries(weights)) {
      const [first, second] = [new Float64Array(data.length), new Float64Array(data.length)];
      this.#tracked[name] = { values: data, first, second, updates: new Int32Array(dims[0]) };
    }
  }

  /** The gradients are multiplied by `scale`, then clipped. */
  step(gradients: Gradients, scale: number, rate: number): void {
    const { optimiser, clipNorm, weightDecay } = this.#schedule;
    const norm = Math.sqrt(Object.values(gradients).reduce((sum, { gradient }) => sum + sumOfSquares(gradient), 0));
    const gradientScale = Math.min(scale, clipNorm / norm);
    const kept = 1 - rate * weightDecay;
    for (const [name, { rows = [0], gradient }] of Object.entries(gradients)) {
      const tracked = this.#tracked[name];
      const count = gradient.length / rows.length;
      for (let place = 0; place < rows.length; place++) {
        const [start, gradientStart, number] = [rows[place] * count, place * count, ++tracked.updates[rows[place]]];
        RULES[optimiser](tracked, { start, count, gradient, gradientStart, gradientScale, rate, kept, number });
      }
    }
  }
}

function sumOfSquares(values: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] * values[i];
  return sum;
}

/** An exponential moving average of the weights, which smooths out the noise of single batches. */
export class RunningAverage {
  readonly weights: NetworkWeights;
  readonly #source: NetworkWeights;
  #count = 0;

  constructor(source: NetworkWeights) {
    this.#source = source;
    this.weights = structuredClone(source);
  }

  /** Moves `share` of the way to the weights as they are now; more at first, so that their random start is forgotten. */
  update(share: number): void {
    const move = clamp(share, 2 / (++this.#count + 1), 1);
    for (const [name, { data: average }] of Object.entries(this.weights)) {
      const { data } = this.#source[name];
      for (let i = 0; i < data.length; i++) average[i] += move * (data[i] - average[i]);
    }
  }
}

const ONE_CYCLE = { rising: 0.3, startShare: 1 / 25 };

/** The learning rate when `progress` (0 to 1) of training is done. One cycle rises, then falls to 0, along cosines. */
export function rateAt({ learningRate, rateShape }: Schedule, progress: number): number {
  if (rateShape === "constant") return learningRate;
  const { rising, startShare } = ONE_CYCLE;
  const eased = (share: number): number => (1 - Math.cos(Math.PI * share)) / 2;
  return progress < rising
    ? learningRate * (startShare + (1 - startShare) * eased(progress / rising))
    : learningRate * eased((1 - progress) / (1 - rising));
}
