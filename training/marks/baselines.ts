/** The models that the served blend is compared with: the flat rate and two logistic regressions. */
import { range } from "d3-array";
import { maxMark } from "../../core/marks/model.ts";
import { sigmoid } from "../../core/maths.ts";
import { seededRandom } from "../../core/random.ts";
import { minimise } from "../optimise/lbfgs.ts";
import { type PassPredictor, totalLoss, validationSplit } from "./predict.ts";
import { MISSING, passRates, type Responses, sampleResponses } from "./responses.ts";

/** A student's inputs that are not 0, and their positions: on a sparse sheet, a small share of them all. */
interface SparseVector {
  at: Int32Array;
  values: Float32Array;
}

const ONLY_INPUT = Int32Array.of(0);

export function fitFlat(train: Responses): PassPredictor {
  const rates = passRates(train);
  return ({ passes }) => new Float32Array(passes.length).map((_, cell) => rates[cell % rates.length]);
}

/** Logistic regression on the share of the other items passed, measured from their usual pass rates. */
export function fitOneAbility(train: Responses): PassPredictor {
  const rates = passRates(train);
  const width = rates.length;
  const abilities = ({ students, passes }: Responses): Float32Array => {
    const values = new Float32Array(passes.length);
    for (let row = 0; row < students; row++) {
      const surplus = (j: number): number =>
        passes[row * width + j] === MISSING ? 0 : passes[row * width + j] - rates[j];
      let total = 0;
      let marked = 0;
      for (let j = 0; j < width; j++) {
        total += surplus(j);
        marked += +(passes[row * width + j] !== MISSING);
      }
      for (let j = 0; j < width; j++) {
        values[row * width + j] = (total - surplus(j)) / Math.max(1, marked - +(passes[row * width + j] !== MISSING));
      }
    }
    return values;
  };
  const inputs = abilities(train);
  const weights = range(width).map((j) => {
    const own = (row: number): SparseVector => ({ at: ONLY_INPUT, values: Float32Array.of(inputs[row * width + j]) });
    return fitLogistic(train, j, own, { count: 1, penalty: 0.05 });
  });
  return (test) =>
    abilities(test).map((ability, cell) => sigmoid(weights[cell % width][0] * ability + weights[cell % width][1]));
}

/** Precisions of the normal prior on the weights. */
const PENALTIES = [100, 30, 10, 3, 1, 0.3];
/** The best prior is a fact about the weights, which more students would not change. */
const MAX_STUDENTS_TO_TUNE_ON = 3000;

/** Logistic regression on each other item's share of its marks. A missing mark counts as the item's mean. */
export function fitPerQuestion(train: Responses): PassPredictor {
  const { items } = train;
  const width = items.length;
  const shares = ({ scores }: Responses): Float32Array =>
    new Float32Array(scores.length).map(
      (_, cell) => items[cell % width].scoreValues[scores[cell]] / maxMark(items[cell % width]),
    );
  const totals = new Float64Array(width);
  const counts = new Float64Array(width);
  shares(train).forEach((share, cell) => {
    totals[cell % width] += share || 0;
    counts[cell % width] += +(share >= 0);
  });
  const centred = (responses: Responses): SparseVector[] => {
    const all = shares(responses);
    return range(responses.students).map((row) => {
      const at = Int32Array.from(range(width).filter((j) => all[row * width + j] >= 0));
      return { at, values: Float32Array.from(at, (j) => all[row * width + j] - totals[j] / counts[j] || 0) };
    });
  };
  /** Each fit starts from the one before, which saves most of its steps. */
  const fitWith = (
    responses: Responses,
    inputs: SparseVector[],
    penalty: number,
    from?: Float64Array[],
  ): Float64Array[] =>
    range(width).map((j) =>
      fitLogistic(responses, j, (row) => inputs[row], { count: width, without: j, penalty, start: from?.[j] }),
    );
  const predict = (weights: Float64Array[], rows: SparseVector[]): Float32Array =>
    new Float32Array(rows.length * width).map((_, cell) =>
      sigmoid(linear(weights[cell % width], rows[Math.floor(cell / width)])),
    );
  const [inner, validation] = validationSplit(sampleResponses(train, MAX_STUDENTS_TO_TUNE_ON, seededRandom(0)));
  const innerInputs = centred(inner);
  const validationInputs = centred(validation);
  let best: { penalty: number; loss: number; weights: Float64Array[] } | undefined;
  for (const penalty of PENALTIES) {
    const weights = fitWith(inner, innerInputs, penalty, best?.weights);
    const loss = totalLoss(predict(weights, validationInputs), validation);
    if (best && loss >= best.loss) break;
    best = { penalty, loss, weights };
  }
  const weights = fitWith(train, centred(train), best?.penalty ?? PENALTIES[0], best?.weights);
  return (test) => predict(weights, centred(test));
}

/** The last weight is the intercept. */
function linear(weights: Float64Array, { at, values }: SparseVector): number {
  let total = weights[weights.length - 1];
  for (let i = 0; i < at.length; i++) total += weights[at[i]] * values[i];
  return total;
}

/** Of one student's log loss, which it returns. */
function addGradient(gradient: Float64Array, weights: Float64Array, input: SparseVector, passed: number): number {
  const { at, values } = input;
  const chance = sigmoid(linear(weights, input));
  const error = chance - passed;
  for (let i = 0; i < at.length; i++) gradient[at[i]] += error * values[i];
  gradient[gradient.length - 1] += error;
  return -Math.log(passed ? chance : 1 - chance);
}

/** On `count` inputs, but for the one at `without`. */
function fitLogistic(
  { students, passes, items }: Responses,
  item: number,
  inputsOf: (row: number) => SparseVector,
  { count, without, penalty, start }: { count: number; without?: number; penalty: number; start?: Float64Array },
): Float64Array {
  const rows = range(students).filter((row) => passes[row * items.length + item] !== MISSING);
  const inputs = rows.map(inputsOf);
  const passed = rows.map((row) => passes[row * items.length + item]);
  const curvature = penalty + rows.length / 4;
  const objective = (weights: Float64Array, gradient: Float64Array): number => {
    let loss = 0;
    for (let row = 0; row < inputs.length; row++) loss += addGradient(gradient, weights, inputs[row], passed[row]);
    for (let i = 0; i <= count; i++) {
      const precision = i < count ? penalty : 0.05;
      loss += (precision * weights[i] ** 2) / 2;
      gradient[i] += precision * weights[i];
    }
    if (without !== undefined) gradient[without] = 0;
    // Over the loss's greatest curvature, so that the first step is about the right length.
    for (let i = 0; i <= count; i++) gradient[i] /= curvature;
    return loss / curvature;
  };
  return minimise(objective, start ?? new Float64Array(count + 1), { tolerance: 1e-5 });
}
