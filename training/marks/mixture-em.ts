/**
 * Latent class analysis (Lazarsfeld and Henry 1968) by EM:
 *
 *   P(passes) = Σ over classes k of share[k] · Π over marked items j of p[k][j]^pass · (1 − p[k][j])^(1 − pass)
 *
 * Items are cut into blocks of up to eight, and each pattern of passes that occurs in a block is multiplied out once a round,
 * from its two halves. A student then costs four multiplications a class for every 32 items, and the expected counts are
 * gathered by pattern in the same way.
 */
import { MISSING, passRates, type Responses } from "./responses.ts";

export interface Mixture {
  classes: number;
  /** Each class's share, then for each item each class's chance of a pass. */
  parameters: Float64Array;
}

export interface FittedMixture extends Mixture {
  logLikelihood: number;
}

export interface PassPatterns {
  items: number;
  /** How many of them anyone has a mark on. */
  markedItems: number;
  /** A multiple of four. */
  blocks: number;
  /** For each student, the pattern in each block. */
  patterns: Int32Array;
  /** How much each student counts. */
  weights: Float64Array;
  /** For each pattern, its two halves, as indexes into `outcomes`. */
  halves: Int32Array;
  /** For each half of a pattern, `2 * item + pass` for each item that has a mark. */
  outcomes: Int32Array[];
  rates: Float64Array;
}

function profileOf({ classes, parameters }: Mixture, k: number): number[] {
  return Array.from({ length: parameters.length / classes - 1 }, (_, j) => parameters[(j + 1) * classes + k]);
}

export interface MixtureClass {
  share: number;
  profile: number[];
}

export function classesOf(mixture: Mixture): MixtureClass[] {
  return Array.from({ length: mixture.classes }, (_, k) => ({
    share: mixture.parameters[k],
    profile: profileOf(mixture, k),
  }));
}

export function mixtureOf(list: readonly MixtureClass[]): Mixture {
  const rows = [
    list.map(({ share }) => share),
    ...list[0].profile.map((_, j) => list.map(({ profile }) => profile[j])),
  ];
  return { classes: list.length, parameters: Float64Array.from(rows.flat()) };
}

export function passPatterns(responses: Responses): PassPatterns {
  const { students, passes } = responses;
  const items = responses.items.length;
  const blocks = 4 * Math.ceil(items / 32);
  const patterns = new Int32Array(students * blocks);
  const halves: number[] = [];
  const outcomes: Int32Array[] = [];
  /** Gives a student's pattern on the items from `start` to `end`, as numbered by `add` when it first occurs. */
  const numbering = (start: number, end: number, add: (row: number) => number): ((row: number) => number) => {
    const known = new Int32Array(3 ** (end - start)).fill(-1);
    return (row) => {
      let code = 0;
      for (let j = start; j < end; j++) code = 3 * code + passes[row * items + j] + 1;
      if (known[code] < 0) known[code] = add(row);
      return known[code];
    };
  };
  const halfOf = (start: number, end: number): ((row: number) => number) =>
    numbering(start, end, (row) => {
      const cells = [...passes.subarray(row * items + start, row * items + end)];
      const marked = cells.flatMap((pass, i) => (pass === MISSING ? [] : 2 * (start + i) + pass));
      return outcomes.push(Int32Array.from(marked)) - 1;
    });
  for (let block = 0; block < blocks; block++) {
    const [start, middle, end] = [0, 0.5, 1].map((part) => Math.floor(((block + part) * items) / blocks));
    const left = halfOf(start, middle);
    const right = halfOf(middle, end);
    const patternOf = numbering(start, end, (row) => halves.push(left(row), right(row)) / 2 - 1);
    for (let row = 0; row < students; row++) patterns[row * blocks + block] = patternOf(row);
  }
  return {
    items,
    markedItems: new Set(outcomes.flatMap((marked) => Array.from(marked, (outcome) => outcome >> 1))).size,
    blocks,
    patterns,
    weights: new Float64Array(students).fill(1),
    halves: Int32Array.from(halves),
    outcomes,
    rates: passRates(responses),
  };
}

/** Students' worth of pull towards the cohort's pass rates: just enough to keep every chance off 0 and 1. */
const BARE_PRIOR = 0.01;

/**
 * One round of EM. The log likelihood is that of `mixture`, before the round. `memberships`, if given, receives each
 * student's chance of each class.
 */
export function emStep(
  data: PassPatterns,
  mixture: Mixture,
  { prior = BARE_PRIOR, memberships }: { prior?: number; memberships?: Float64Array } = {},
): { next: Mixture; logLikelihood: number } {
  const { items, halves, outcomes, rates } = data;
  const { classes, parameters } = mixture;
  const chances = new Float64Array(2 * items * classes);
  for (let j = 0; j < items; j++) {
    for (let k = 0; k < classes; k++) {
      chances[(2 * j + 1) * classes + k] = parameters[(j + 1) * classes + k];
      chances[2 * j * classes + k] = 1 - parameters[(j + 1) * classes + k];
    }
  }
  const ofHalf = new Float64Array(outcomes.length * classes).fill(1);
  for (let half = 0; half < outcomes.length; half++) {
    const marked = outcomes[half];
    for (let i = 0; i < marked.length; i++) {
      for (let k = 0, from = marked[i] * classes, to = half * classes; k < classes; k++)
        ofHalf[to + k] *= chances[from + k];
    }
  }
  const table = new Float64Array((halves.length / 2) * classes);
  for (let i = 0, to = 0; i < halves.length; i += 2) {
    for (let k = 0, a = halves[i] * classes, b = halves[i + 1] * classes; k < classes; k++)
      table[to++] = ofHalf[a + k] * ofHalf[b + k];
  }
  const byPattern = new Float64Array(table.length);
  const next = new Float64Array(parameters.length);
  const logLikelihood = accumulateMemberships(data, mixture, table, byPattern, memberships);

  const byHalf = ofHalf.fill(0);
  for (let i = 0, from = 0; i < halves.length; i += 2) {
    for (let k = 0, a = halves[i] * classes, b = halves[i + 1] * classes; k < classes; k++, from++) {
      byHalf[a + k] += byPattern[from];
      byHalf[b + k] += byPattern[from];
      next[k] += byPattern[from];
    }
  }
  const byOutcome = chances.fill(0);
  for (let half = 0; half < outcomes.length; half++) {
    const marked = outcomes[half];
    for (let i = 0; i < marked.length; i++) {
      for (let k = 0, to = marked[i] * classes, from = half * classes; k < classes; k++)
        byOutcome[to + k] += byHalf[from + k];
    }
  }
  for (let k = 0; k < classes; k++) next[k] = next[k] / data.blocks + prior;
  normaliseShares(next, classes);
  for (let j = 0; j < items; j++) {
    for (let k = 0; k < classes; k++) {
      const passed = byOutcome[(2 * j + 1) * classes + k];
      next[(j + 1) * classes + k] = (passed + prior * rates[j]) / (passed + byOutcome[2 * j * classes + k] + prior);
    }
  }
  return { next: { classes, parameters: next }, logLikelihood };
}

/** Adds each student's memberships to their patterns' rows of `byPattern`, and returns the log likelihood. */
function accumulateMemberships(
  { blocks, patterns, weights }: PassPatterns,
  { classes, parameters }: Mixture,
  table: Float64Array,
  byPattern: Float64Array,
  memberships?: Float64Array,
): number {
  const joint = new Float64Array(classes);
  let logLikelihood = 0;
  let likelihood = 1;
  for (let row = 0; row < weights.length; row++) {
    const end = (row + 1) * blocks;
    let total = 1;
    // Rescaled after every four blocks, so that a long test cannot underflow.
    for (let block = row * blocks, before = parameters; block < end; block += 4, before = joint) {
      const a = patterns[block] * classes;
      const b = patterns[block + 1] * classes;
      const c = patterns[block + 2] * classes;
      const d = patterns[block + 3] * classes;
      const scale = 1 / total;
      total = 0;
      for (let k = 0; k < classes; k++) {
        const product = before[k] * scale * (table[a + k] * table[b + k]) * (table[c + k] * table[d + k]);
        joint[k] = product;
        total += product;
      }
      // A logarithm costs as much as four classes, so whole students share one.
      if (weights[row] === 1 && likelihood * total > 1e-250) likelihood *= total;
      else {
        logLikelihood += Math.log(total) * weights[row] + (likelihood === 1 ? 0 : Math.log(likelihood));
        likelihood = 1;
      }
    }
    const scale = weights[row] / total;
    for (let block = row * blocks; block < end; block += 4) {
      const a = patterns[block] * classes;
      const b = patterns[block + 1] * classes;
      const c = patterns[block + 2] * classes;
      const d = patterns[block + 3] * classes;
      for (let k = 0; k < classes; k++) {
        const membership = joint[k] * scale;
        byPattern[a + k] += membership;
        byPattern[b + k] += membership;
        byPattern[c + k] += membership;
        byPattern[d + k] += membership;
      }
    }
    if (memberships) for (let k = 0; k < classes; k++) memberships[row * classes + k] = joint[k] / total;
  }
  return logLikelihood + Math.log(likelihood);
}

function normaliseShares(parameters: Float64Array, classes: number): void {
  let total = 0;
  for (let k = 0; k < classes; k++) total += parameters[k];
  for (let k = 0; k < classes; k++) parameters[k] /= total;
}

interface EmLimits {
  cycles: number;
  /** Stop when a cycle gains less log likelihood than this. */
  tolerance?: number;
  /** Give up when this log likelihood is out of reach at the present pace. */
  toBeat?: number;
}

const CYCLES_IN_REACH = 15;

/** EM sped up by squared extrapolation (SQUAREM: Varadhan and Roland 2008), three rounds a cycle. */
export function fitByEm(
  data: PassPatterns,
  start: Mixture,
  { cycles, tolerance = 0, toBeat = Number.NEGATIVE_INFINITY }: EmLimits,
): FittedMixture {
  let current = start;
  let first = emStep(data, current);
  for (let cycle = 0, longestStep = 4; cycle < cycles; cycle++) {
    const second = emStep(data, first.next);
    const { mixture, step } = extrapolate(current, first.next, second.next, longestStep);
    const leap = emStep(data, mixture);
    const gained = leap.logLikelihood >= second.logLikelihood;
    if (!gained) longestStep = Math.max(2, step / 4);
    else if (step === longestStep) longestStep *= 2;
    const before = first.logLikelihood;
    current = gained ? leap.next : second.next;
    first = emStep(data, current);
    const gainNeeded = Math.max(tolerance, (toBeat - first.logLikelihood) / CYCLES_IN_REACH);
    if (first.logLikelihood - before < (gained ? gainNeeded : gainNeeded / 4)) break;
  }
  return { ...current, logLikelihood: first.logLikelihood };
}

function extrapolate(a: Mixture, b: Mixture, c: Mixture, longestStep: number): { mixture: Mixture; step: number } {
  const x = a.parameters;
  const y = b.parameters;
  const z = c.parameters;
  let speed = 0;
  let bend = Number.MIN_VALUE;
  for (let i = 0; i < x.length; i++) {
    speed += (y[i] - x[i]) ** 2;
    bend += (z[i] - 2 * y[i] + x[i]) ** 2;
  }
  const step = Math.min(longestStep, Math.max(1, Math.sqrt(speed / bend)));
  const parameters = new Float64Array(x.length);
  for (let i = 0; i < x.length; i++) {
    const value = x[i] + 2 * step * (y[i] - x[i]) + step * step * (z[i] - 2 * y[i] + x[i]);
    // EM is slow to leave 0 or 1, so a leap may go only most of the way there.
    parameters[i] = Math.min(1 - (1 - z[i]) / 4, Math.max(z[i] / 4, value));
  }
  normaliseShares(parameters, a.classes);
  return { mixture: { classes: a.classes, parameters }, step };
}
