/**
 * Finds the mixture's best optimum, of which a random start finds few. Classes are added one at a time, by splitting the
 * class that gains most; then the search restarts from mixtures with two classes merged and another split, keeping any
 * that does better (split-and-merge EM: Ueda, Nakano, Ghahramani and Hinton 2000).
 */
import { cross, descending, greatest, range, sum } from "d3-array";
import type { Random } from "../../core/random.ts";
import {
  classesOf,
  emStep,
  type FittedMixture,
  fitByEm,
  type Mixture,
  type MixtureClass,
  mixtureOf,
  type PassPatterns,
} from "./mixture-em.ts";

const MAX_CLASSES = 64;
/** Students less likely than this to be in a class are left out when trying its split. */
const MIN_MEMBERSHIP = 0.1;
const SPLITS_TRIED = 2;
const SPLITS_TO_RESTART_FROM = 8;
const MERGES_A_SPLIT = 2;

function fitRoughly(data: PassPatterns, start: Mixture): FittedMixture {
  return fitByEm(data, start, { cycles: 6, tolerance: data.weights.length * 2e-4 });
}

export function fitToConvergence(data: PassPatterns, start: Mixture, toBeat?: number): FittedMixture {
  return fitByEm(data, start, { cycles: 100, tolerance: Math.max(0.01, data.weights.length * 2e-6), toBeat });
}

function oneClass(data: PassPatterns): FittedMixture {
  return fitByEm(data, mixtureOf([{ share: 1, profile: [...data.rates] }]), { cycles: 1 });
}

function bic(data: PassPatterns, { logLikelihood, classes }: FittedMixture): number {
  return -2 * logLikelihood + (classes * (data.markedItems + 1) - 1) * Math.log(data.weights.length);
}

/** The best mixture found with this many classes. */
export function fitMixture(data: PassPatterns, classes: number, random: Random): FittedMixture {
  let mixture = oneClass(data);
  while (mixture.classes < classes) mixture = addClass(data, mixture, random);
  return splitAndMerge(data, mixture, random);
}

/** Adds classes to `start` until BIC rises. `bics` receives that of each number of classes tried. */
export function growMixture(
  data: PassPatterns,
  random: Random,
  start: Mixture = oneClass(data),
  bics?: Map<number, number>,
): FittedMixture {
  let best = fitRoughly(data, start);
  while (best.classes < MAX_CLASSES) {
    let next = addClass(data, best, random);
    if (bic(data, next) >= bic(data, best)) [best, next] = [fitToConvergence(data, best), fitToConvergence(data, next)];
    for (const tried of [best, next]) bics?.set(tried.classes, bic(data, tried));
    if (bic(data, next) >= bic(data, best)) break;
    best = next;
  }
  return best;
}

interface ClassSplit {
  of: number;
  halves: MixtureClass[];
  gain: number;
}

function addClass(data: PassPatterns, mixture: Mixture, random: Random): FittedMixture {
  const list = classesOf(mixture);
  const tried = candidateSplits(data, mixture, random)
    .slice(0, SPLITS_TRIED)
    .map(({ of, halves }) => fitByEm(data, mixtureOf(list.toSpliced(of, 1, ...halves)), { cycles: 1 }));
  return fitRoughly(data, greatest(tried, ({ logLikelihood }) => logLikelihood) as FittedMixture);
}

/** Each class's split in two, fitted to its own members from a random start. Largest gain first. */
function candidateSplits(data: PassPatterns, mixture: Mixture, random: Random): ClassSplit[] {
  const memberships = new Float64Array(data.weights.length * mixture.classes);
  emStep(data, mixture, { memberships });
  const found = classesOf(mixture).map(({ share, profile }, of) => {
    const members = membersOf(data, memberships, mixture.classes, of);
    const nudges = profile.map((chance) => (random() - 0.5) * Math.min(chance, 1 - chance));
    const start = [-1, 1].map((sign) => ({
      share: 0.5,
      profile: profile.map((chance, j) => chance + sign * nudges[j]),
    }));
    const halves = fitByEm(members, mixtureOf(start), { cycles: 6 });
    const whole = fitByEm(members, mixtureOf([{ share: 1, profile }]), { cycles: 1 });
    const scaled = classesOf(halves).map((half) => ({ ...half, share: half.share * share }));
    return { of, halves: scaled, gain: halves.logLikelihood - whole.logLikelihood };
  });
  return found.sort((a, b) => descending(a.gain, b.gain));
}

/** One class's members, weighted by membership, with only the patterns that they have. */
function membersOf(data: PassPatterns, memberships: Float64Array, classes: number, k: number): PassPatterns {
  const { blocks } = data;
  const rows: number[] = [];
  for (let row = 0; row < data.weights.length; row++)
    if (memberships[row * classes + k] > MIN_MEMBERSHIP) rows.push(row);
  const renumbered = new Int32Array(data.halves.length / 2).fill(-1);
  const halves: number[] = [];
  const patterns = new Int32Array(rows.length * blocks);
  const weights = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    weights[i] = memberships[rows[i] * classes + k];
    for (let block = 0; block < blocks; block++) {
      const pattern = data.patterns[rows[i] * blocks + block];
      if (renumbered[pattern] < 0)
        renumbered[pattern] = halves.push(data.halves[2 * pattern], data.halves[2 * pattern + 1]) / 2 - 1;
      patterns[i * blocks + block] = renumbered[pattern];
    }
  }
  return { ...data, patterns, weights, halves: Int32Array.from(halves) };
}

/** The best mixture of the same size that restarts can reach. */
export function splitAndMerge(data: PassPatterns, start: Mixture, random: Random): FittedMixture {
  const best = fitToConvergence(data, start);
  for (const restart of splitAndMergeStarts(data, best, random)) {
    const trial = fitToConvergence(data, restart, best.logLikelihood);
    if (trial.logLikelihood > best.logLikelihood + 0.5) return splitAndMerge(data, trial, random);
  }
  return best;
}

/** Starting points with one class split and then two others merged, the most promising first. */
function* splitAndMergeStarts(data: PassPatterns, mixture: Mixture, random: Random): Generator<Mixture> {
  if (mixture.classes < 2) return;
  for (const { of, halves } of candidateSplits(data, mixture, random).slice(0, SPLITS_TO_RESTART_FROM)) {
    const list = classesOf(
      fitByEm(data, mixtureOf([...halves, ...classesOf(mixture).toSpliced(of, 1)]), {
        cycles: 6,
        tolerance: data.weights.length * 5e-5,
      }),
    );
    const merges = cross(range(list.length), range(2, list.length))
      .filter(([a, b]) => a < b)
      .map(([a, b]) => ({ a, b, ...merged(list[a], list[b]) }))
      .sort((x, y) => x.loss - y.loss);
    for (const { a, b, whole } of merges.slice(0, MERGES_A_SPLIT))
      yield mixtureOf([...list.filter((_, k) => k !== a && k !== b), whole]);
  }
}

/** Two students' worth of pull towards the cohort's pass rates, so that no class is sure of anything. */
export const smoothMixture = (data: PassPatterns, mixture: Mixture): Mixture =>
  emStep(data, mixture, { prior: 2 }).next;

const entropy = (p: number): number => -p * Math.log(p) - (1 - p) * Math.log(1 - p);

/** `loss` estimates the log likelihood lost for each student: what the classes told of passes, less their own cost. */
function merged(a: MixtureClass, b: MixtureClass): { whole: MixtureClass; loss: number } {
  const share = a.share + b.share;
  const profile = a.profile.map((chance, j) => (a.share * chance + b.share * b.profile[j]) / share);
  const told = share * sum(profile, entropy) - a.share * sum(a.profile, entropy) - b.share * sum(b.profile, entropy);
  const cost = share * entropy(a.share / share);
  return { whole: { share, profile }, loss: told - cost * (1 - Math.exp(-told / cost)) };
}
