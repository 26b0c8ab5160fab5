/**
 * A latent class model of traces, fitted by EM. Class k has a chance of each flag, and a Markov chain of moves:
 *
 *     ln p(trace, k) = ln share_k + w_flags × Σ ln p_k(flag present or absent) + w_steps × Σ ln p_k(move | move before)
 *
 * This is linear in the trace's features, so a fitted model is one table of weights, [feature × class].
 */
import { softmaxInPlace } from "../../core/maths.ts";
import { addLogits, FIRST_MOVE_FEATURE, featureCount } from "../../core/strategies/features.ts";
import type { Row, Sample } from "./sample.ts";

/** How much each part of the likelihood counts. */
interface Emphasis {
  flags: number;
  steps: number;
}

export interface Mixture {
  /** The first features are the stages, whose weights are each class's intercept. */
  weights: Float64Array;
  /** Each row's likeliest class. */
  labels: number[];
  logLikelihood: number;
}

/** Each class's rates are shrunk towards those of all the rows, which count as so many traces, or steps. */
const PRIOR_TRACES = 1;
const PRIOR_STEPS = 8;
/** A gap is one feature against many. Counted once, EM would trade it for chance differences in the others. */
const THRESHOLD_EMPHASIS = 2;
/** EM has settled when under this share of rows change class, and the likelihood gains under so many nats a row. */
const SETTLED_SHARE = 0.002;
const SETTLED_GAIN = 0.002;

/** Starts from `labels`, where −1 is a row of no class yet. With one iteration, the weights are those of the labels given. */
export function fitMixture(
  sample: Sample,
  rows: readonly Row[],
  start: { labels: readonly number[]; classes: number },
  emphasis: Emphasis,
  iterations: number,
): Mixture {
  const { classes } = start;
  const labels = [...start.labels];
  const chances = new Float64Array(classes);
  // Expected counts, laid out as the weights are. The first feature's are the classes' sizes.
  const counts = new Float64Array(featureCount(sample.table) * classes);
  const add = ({ flags, steps, students }: Row, k: number, chance: number): void => {
    const weight = students * chance;
    counts[k] += weight;
    if (emphasis.flags > 0) for (const feature of flags) counts[feature * classes + k] += weight;
    if (emphasis.steps > 0) for (const feature of steps) counts[feature * classes + k] += weight;
  };
  for (let place = 0; place < rows.length; place++) if (labels[place] >= 0) add(rows[place], labels[place], 1);
  let before = Number.NEGATIVE_INFINITY;
  for (let iteration = 1; ; iteration++) {
    const weights = new Float64Array(counts.length);
    if (emphasis.steps > 0) setStepWeights(sample, counts, weights, classes, emphasis.steps);
    setFlagWeights(sample, counts, weights, classes, emphasis.flags);
    counts.fill(0);
    let moved = 0;
    let logLikelihood = 0;
    for (let place = 0; place < rows.length; place++) {
      const row = rows[place];
      for (let k = 0; k < classes; k++) chances[k] = weights[k];
      if (emphasis.flags > 0) addLogits(chances, weights, row.flags);
      if (emphasis.steps > 0) addLogits(chances, weights, row.steps);
      logLikelihood += row.students * softmaxInPlace(chances);
      let best = 0;
      for (let k = 0; k < classes; k++) {
        if (chances[k] > chances[best]) best = k;
        if (chances[k] > 1e-3) add(row, k, chances[k]);
      }
      if (best !== labels[place]) moved++;
      labels[place] = best;
    }
    // The first iterations move no row where the start is a flag, although the classes have begun to shift.
    const hasSettled =
      iteration > 3 && moved <= SETTLED_SHARE * rows.length && logLikelihood - before < SETTLED_GAIN * rows.length;
    if (iteration >= iterations || hasSettled) return { weights, labels, logLikelihood };
    before = logLikelihood;
  }
}

function totalOf(counts: Float64Array, feature: number, classes: number): number {
  let total = 0;
  for (let k = 0; k < classes; k++) total += counts[feature * classes + k];
  return total;
}

/** Sets the intercepts too, which hold the chance of every move being absent. */
function setFlagWeights(
  { table }: Sample,
  counts: Float64Array,
  weights: Float64Array,
  classes: number,
  emphasis: number,
): void {
  const size = totalOf(counts, 0, classes);
  for (let k = 0; k < classes; k++) {
    let intercept = Math.log((counts[k] + PRIOR_TRACES) / size);
    for (let feature = FIRST_MOVE_FEATURE; feature < table.firstStep; feature++) {
      const usual = totalOf(counts, feature, classes) / size;
      if (usual < 1e-6 || usual > 1 - 1e-6) continue;
      const rate = (counts[feature * classes + k] + PRIOR_TRACES * usual) / (counts[k] + PRIOR_TRACES);
      weights[feature * classes + k] = emphasis * Math.log(rate / (1 - rate));
      intercept += emphasis * Math.log(1 - rate);
    }
    for (let below = table.firstThreshold; below < featureCount(table); below += 2) {
      const [under, over] = [below, below + 1].map((feature) => counts[feature * classes + k] + PRIOR_TRACES / 2);
      weights[below * classes + k] = THRESHOLD_EMPHASIS * emphasis * Math.log(under / (under + over));
      weights[(below + 1) * classes + k] = THRESHOLD_EMPHASIS * emphasis * Math.log(over / (under + over));
    }
    for (let stage = 0; stage < FIRST_MOVE_FEATURE; stage++) weights[stage * classes + k] = intercept;
  }
}

/** A class's chain is shrunk towards the chain of all the rows, tilted by how much more the class makes each move. */
function setStepWeights(
  { table, moveOf, contextOf }: Sample,
  counts: Float64Array,
  weights: Float64Array,
  classes: number,
  emphasis: number,
): void {
  const { firstStep, firstThreshold } = table;
  const contexts = table.spec.moves.length + 2;
  const totals = new Float64Array(firstThreshold);
  const ofMove = new Float64Array(contexts);
  let steps = 0;
  for (let step = firstStep; step < firstThreshold; step++) {
    totals[step] = totalOf(counts, step, classes);
    ofMove[moveOf[step]] += totals[step];
    steps += totals[step];
  }
  const tilts = new Float64Array(contexts);
  const inContext = new Float64Array(contexts);
  const tiltedInContext = new Float64Array(contexts);
  for (let k = 0; k < classes; k++) {
    for (const sums of [tilts, inContext, tiltedInContext]) sums.fill(0);
    for (let step = firstStep; step < firstThreshold; step++) {
      tilts[moveOf[step]] += counts[step * classes + k];
      inContext[contextOf[step]] += counts[step * classes + k];
    }
    for (let move = 0; move < contexts; move++) tilts[move] = tilts[move] / (ofMove[move] || 1) + PRIOR_STEPS / steps;
    for (let step = firstStep; step < firstThreshold; step++)
      tiltedInContext[contextOf[step]] += totals[step] * tilts[moveOf[step]];
    for (let step = firstStep; step < firstThreshold; step++) {
      if (totals[step] === 0) continue;
      const context = contextOf[step];
      const prior = (totals[step] * tilts[moveOf[step]]) / tiltedInContext[context];
      const rate = (counts[step * classes + k] + PRIOR_STEPS * prior) / (inContext[context] + PRIOR_STEPS);
      weights[step * classes + k] = emphasis * Math.log(rate);
    }
  }
}

/**
 * How much more a class's students differ in their counts of moves than chance would make them: Pearson's χ² over its
 * degrees of freedom, and at least 1. Students who repeat themselves give less evidence than they take steps, so steps
 * are weighed by its inverse, as in quasi-likelihood (Wedderburn 1974).
 */
export function overdispersion(moveCount: number, groups: readonly (readonly Row[])[]): number {
  let chiSquare = 0;
  let freedom = 0;
  const own = new Float64Array(moveCount);
  for (const rows of groups) {
    const usual = new Float64Array(moveCount);
    let total = 0;
    for (const { trace } of rows) for (const move of trace.moves) usual[move]++;
    for (const count of usual) total += count;
    const used = usual.filter((count) => count > 0).length;
    for (const { moves } of rows.map(({ trace }) => trace).filter((trace) => trace.moves.length > 0)) {
      own.fill(0);
      for (const move of moves) own[move]++;
      for (const move of moves) chiSquare += (own[move] * total) / (usual[move] * moves.length);
      chiSquare -= moves.length;
      freedom += used - 1;
    }
  }
  return Math.max(1, chiSquare / freedom || 1);
}
