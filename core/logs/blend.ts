/**
 * Stacking (Wolpert 1992) and calibration in one step:
 *
 *   output = base + bias[head] + Σ weight × signal,   ln weight = logWeights · (1, conditions) + headLogWeights[head]
 *
 * A signal is one member's departure from the base. Weights need not add up to 1, which is what calibrates, and they
 * move with the conditions: a member can count for more late in a test than early.
 */

import { softmaxInPlace } from "../maths.ts";

export interface Blend {
  signals: string[];
  /** For each signal: a constant, then one for each condition. What is missing is 0. */
  logWeights: number[][];
  /** By head, then by signal. */
  headLogWeights: number[][];
  /** By head, then by output. */
  biases: number[][];
  /** Heads from this one on were kept from an earlier model. They have only the linear member, which is taken as it is. */
  firstInherited?: number;
}

export interface BlendInput {
  head: number;
  conditions: readonly number[];
  /** ln of each class's rate; or [0] for a z-score. */
  base: readonly number[];
  /** Each has a value for each of `base`, from `start` on, so that many inputs can share them. `start` is 0 by default. */
  signals: Record<string, ArrayLike<number>>;
  start?: number;
}

/** Takes the named signals at face value. With none, it gives the base. */
export const plainBlend = (...signals: string[]): Blend => ({
  signals,
  logWeights: [],
  headLogWeights: [],
  biases: [],
});

export function signalWeight(
  { logWeights, headLogWeights }: Blend,
  signal: number,
  { head, conditions }: BlendInput,
): number {
  const own = logWeights[signal];
  if (!own) return 1;
  let logWeight = own[0] + (headLogWeights[head]?.[signal] ?? 0);
  for (let k = 0; k < conditions.length; k++) logWeight += own[k + 1] * conditions[k];
  return Math.exp(logWeight);
}

/** The blend's departure from the base. */
export function blendSignals(blend: Blend, input: BlendInput): number[] {
  const { head, base, signals, start = 0 } = input;
  if (blend.firstInherited !== undefined && head >= blend.firstInherited)
    return base.map((_, k) => signals.linear[start + k]);
  const output = blend.biases[head]?.slice() ?? base.map(() => 0);
  for (let signal = 0; signal < blend.signals.length; signal++) {
    const weight = signalWeight(blend, signal, input);
    const values = signals[blend.signals[signal]];
    for (let k = 0; k < output.length; k++) output[k] += weight * values[start + k];
  }
  return output;
}

export const blendProbabilities = (blend: Blend, input: BlendInput): number[] =>
  probabilitiesFrom(input.base, blendSignals(blend, input));

/** They take the place of the departures. */
export function probabilitiesFrom(base: readonly number[], departures: number[]): number[] {
  for (let k = 0; k < departures.length; k++) departures[k] += base[k];
  softmaxInPlace(departures);
  return departures;
}
