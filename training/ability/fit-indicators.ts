/**
 * Fits the indicators' item parameters (core/ability/indicators.ts) by marginal maximum likelihood, with EM (Bock and
 * Aitkin 1981). IRT's parameters stay as the marks gave them, so theta keeps its scale.
 *
 * An item's coefficients β = (intercept, mark, theta, interaction, trait) are shrunk toward its family's, and those
 * toward the bank's, by empirical Bayes: β ~ Normal(family, τ²), family ~ Normal(bank, τ²). Where items do not differ τ
 * falls toward 0, and they share what they know.
 */
import { deviation, mean, sum, variance } from "d3-array";
import { inverse, Matrix } from "ml-matrix";
import {
  type IndicatorValue,
  integrateTrait,
  standardiseIndicator,
  type TraitPosterior,
} from "../../core/ability/indicators.ts";
import { creditOf, type ThetaModel } from "../../core/ability/likelihood.ts";
import {
  INDICATORS,
  type Indicator,
  type IndicatorItem,
  type IndicatorScale,
  type ProcessModel,
} from "../../core/ability/model.ts";
import type { ItemObservation } from "../../core/ability/observations.ts";
import { posteriorOf } from "../../core/marks/posterior.ts";
import { toFiveFigures } from "../manifest-numbers.ts";

/** A training student: what their items show, and the log posterior that their marks give. */
export interface ObservedStudent {
  observations: ItemObservation[];
  logPosterior: Float64Array;
}

/** One item's sums for the regression of x on (1, u, z, u·z, η), in expectation over z and η. */
interface Moments {
  count: number;
  /** 5 × 5, row by row. */
  products: Float64Array;
  withX: Float64Array;
  squares: number;
}

interface IndicatorFit extends IndicatorScale {
  name: Indicator;
  items: (IndicatorItem | null)[];
  /** By student. Each value's `parameters` is its item's entry of `items`, which is updated in place. */
  values: (IndicatorValue & { item: number })[][];
  /** For each coefficient: the bank's, and τ². */
  bank: number[];
  spread: number[];
}

const COEFFICIENTS = ["intercept", "mark", "theta", "interaction", "trait"] as const;
const SIZE = COEFFICIENTS.length;
/** Where an item's moments lie while they are summed. The products come first, and the first of them is the count. */
const SUMS = { withX: SIZE * SIZE, squares: SIZE * SIZE + SIZE, length: SIZE * SIZE + SIZE + 1 };
/** In SDs of the indicator: where τ starts, and the SD of the bank's own prior. */
const START_SPREAD = [0.5, 0.3, 0.08, 0.08, 0.1];
const BANK_PRIOR_SD = [2, 1, 0.3, 0.3, 1];
const ROUNDS = 25;
const MIN_STUDENTS_FOR_AN_ITEM = 5;
/** An item's variance is shrunk toward the bank's, which counts as so many students. */
const VARIANCE_PRIOR_STUDENTS = 20;
/** An indicator that the mark all but fixes must not look like a precise measure of theta. */
const LEAST_VARIANCE = 0.05;

/** `families` has a name for each item of the marks model, or none. */
export function fitIndicators(
  model: ThetaModel,
  students: readonly ObservedStudent[],
  families: readonly (string | undefined)[],
): Pick<ProcessModel, Indicator> {
  const fits = INDICATORS.flatMap((name) => startFit(model, students, name) ?? []);
  // Each is fitted with the marks alone, so that one whose model is wrong cannot spoil the other.
  for (const fit of fits) {
    for (let round = 0; round < ROUNDS; round++) maximise(fit, expectation(model, students, fit), families);
  }
  return Object.fromEntries(
    fits.map(({ name, sd, betweenStudents, withinStudents, items }) => [
      name,
      {
        ...roundedFields({ sd, betweenStudents, withinStudents }),
        items: items.map((item) => item && roundedFields(item)),
      },
    ]),
  );
}

function startFit(model: ThetaModel, students: readonly ObservedStudent[], name: Indicator): IndicatorFit | undefined {
  const observed = students.map(({ observations }) =>
    observations.filter((own) => Number.isFinite(own[name] + own.mark)),
  );
  const raw = observed.map((own) => own.map((observation) => observation[name]));
  const sd = deviation(raw.flat()) ?? 0;
  const within = (mean(raw, (own) => variance(own)) ?? Number.NaN) / sd ** 2;
  if (!(sd > 1e-6 && within > 0)) return undefined;
  const scale = { sd, betweenStudents: Math.sqrt(Math.max(0.02, 1 - within)), withinStudents: Math.sqrt(within) };
  const counts = Map.groupBy(observed.flat(), ({ item }) => item);
  const start = {
    intercept: 0,
    mark: 0,
    theta: 0,
    interaction: 0,
    trait: scale.betweenStudents,
    variance: Math.max(LEAST_VARIANCE, within),
  };
  const items = model.marks.items.map((_, item) =>
    (counts.get(item)?.length ?? 0) < MIN_STUDENTS_FOR_AN_ITEM ? null : { ...start },
  );
  if (items.every((item) => item === null)) return undefined;
  const values = observed.map((own, student) => {
    const { xs } = standardiseIndicator(raw[student], scale);
    return own.flatMap((observation, place) => {
      const parameters = items[observation.item];
      return parameters ? { item: observation.item, parameters, x: xs[place], u: creditOf(model, observation) } : [];
    });
  });
  return {
    name,
    ...scale,
    items,
    values,
    bank: COEFFICIENTS.map((key) => start[key]),
    spread: START_SPREAD.map((tau) => tau ** 2),
  };
}

function expectation(
  { zs }: ThetaModel,
  students: readonly ObservedStudent[],
  { items, values }: IndicatorFit,
): Moments[] {
  // One block for all items: a bank's are visited in no order, and apart they would not stay in the processor's cache.
  const sums = new Float64Array(items.length * SUMS.length);
  const withIndicator = new Float64Array(zs.length);
  students.forEach(({ logPosterior }, student) => {
    if (values[student].length === 0) return;
    const trait = integrateTrait(values[student]);
    for (let node = 0; node < zs.length; node++)
      withIndicator[node] = logPosterior[node] + zs[node] * (trait.linear - (trait.quadratic * zs[node]) / 2);
    const z = posteriorOf(withIndicator, zs);
    for (const value of values[student]) addMoments(sums, value.item * SUMS.length, value, z, trait);
  });
  return items.map((_, item) => {
    const own = sums.subarray(item * SUMS.length, (item + 1) * SUMS.length);
    for (let a = 0; a < SIZE; a++) for (let b = 0; b < a; b++) own[a * SIZE + b] = own[b * SIZE + a];
    return {
      count: own[0],
      products: own.subarray(0, SUMS.withX),
      withX: own.subarray(SUMS.withX),
      squares: own[SUMS.squares],
    };
  });
}

const means = new Float64Array(SIZE);
const slopes = new Float64Array(SIZE);

/** Each regressor is its mean plus its slope times (z − E z), and the trait has a variance of its own as well. */
function addMoments(
  sums: Float64Array,
  start: number,
  { x, u }: IndicatorValue,
  z: { mean: number; variance: number },
  trait: TraitPosterior,
): void {
  means[0] = 1;
  means[1] = u;
  means[2] = z.mean;
  means[3] = u * z.mean;
  means[4] = trait.mean + trait.slope * z.mean;
  slopes[2] = 1;
  slopes[3] = u;
  slopes[4] = trait.slope;
  for (let a = 0; a < SIZE; a++) {
    sums[start + SUMS.withX + a] += means[a] * x;
    // The products are symmetric, so half of them are left to be copied.
    for (let b = a; b < SIZE; b++)
      sums[start + a * SIZE + b] += means[a] * means[b] + slopes[a] * slopes[b] * z.variance;
  }
  sums[start + SIZE * SIZE - 1] += trait.variance;
  sums[start + SUMS.squares] += x * x;
}

function maximise(fit: IndicatorFit, moments: readonly Moments[], families: readonly (string | undefined)[]): void {
  const { items, bank, spread } = fit;
  const fitted = items.flatMap((parameters, item) =>
    parameters ? { parameters, moments: moments[item], family: families[item] } : [],
  );
  const bankVariance = mean(fitted, ({ parameters }) => parameters.variance) ?? 1;
  const departures = COEFFICIENTS.map(() => 0);
  for (const [family, members] of Map.groupBy(fitted, (own) => own.family)) {
    const centre = COEFFICIENTS.map((key, a) =>
      family === undefined
        ? bank[a]
        : (bank[a] + sum(members, ({ parameters }) => parameters[key])) / (members.length + 1),
    );
    for (const { parameters, moments: own } of members) {
      const uncertainty = regress(parameters, own, centre, spread, bankVariance);
      for (const [a, key] of COEFFICIENTS.entries())
        departures[a] += (parameters[key] - centre[a]) ** 2 + uncertainty[a];
    }
  }
  COEFFICIENTS.forEach((key, a) => {
    const total = sum(fitted, ({ parameters }) => parameters[key]);
    bank[a] = total / (fitted.length + spread[a] / BANK_PRIOR_SD[a] ** 2);
    // Where τ is small the bank's mean would creep toward the items' over hundreds of rounds. Its own Newton step,
    // with every item moved along, gets there at once.
    const step = bankStep(fitted, a);
    for (const { parameters } of fitted) parameters[key] += step;
    bank[a] += step;
    spread[a] = (departures[a] + START_SPREAD[a] ** 2) / (fitted.length + 1);
  });
}

function bankStep(fitted: readonly { parameters: IndicatorItem; moments: Moments }[], a: number): number {
  let gradient = -(mean(fitted, ({ parameters }) => parameters[COEFFICIENTS[a]]) ?? 0) / BANK_PRIOR_SD[a] ** 2;
  let curvature = 1 / BANK_PRIOR_SD[a] ** 2;
  for (const { parameters, moments } of fitted) {
    const explained = sum(COEFFICIENTS, (key, b) => moments.products[a * SIZE + b] * parameters[key]);
    gradient += (moments.withX[a] - explained) / parameters.variance;
    curvature += moments.products[a * SIZE + a] / parameters.variance;
  }
  return gradient / curvature;
}

/** Bayesian linear regression for one item, in place. Returns each coefficient's posterior variance. */
function regress(
  parameters: IndicatorItem,
  { count, products, withX, squares }: Moments,
  centre: readonly number[],
  spread: readonly number[],
  bankVariance: number,
): number[] {
  const precision = Matrix.from1DArray(SIZE, SIZE, Array.from(products)).div(parameters.variance);
  const covariance = inverse(precision.add(Matrix.diag(spread.map((tau2) => 1 / tau2))));
  const pull = centre.map((value, a) => withX[a] / parameters.variance + value / spread[a]);
  const beta = covariance.mmul(Matrix.columnVector(pull)).to1DArray();
  let residual = squares;
  for (let a = 0; a < SIZE; a++) {
    parameters[COEFFICIENTS[a]] = beta[a];
    residual -= 2 * beta[a] * withX[a];
    for (let b = 0; b < SIZE; b++) residual += products[a * SIZE + b] * (beta[a] * beta[b] + covariance.get(a, b));
  }
  const pooled = (residual + VARIANCE_PRIOR_STUDENTS * bankVariance) / (count + VARIANCE_PRIOR_STUDENTS);
  parameters.variance = Math.max(LEAST_VARIANCE, pooled);
  return covariance.diag();
}

export const roundedFields = <T extends object>(numbers: T): T =>
  Object.fromEntries(Object.entries(numbers).map(([key, value]) => [key, toFiveFigures(value)])) as T;
