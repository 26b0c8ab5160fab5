/** The models that the served blend is compared with: the flat rate and two logistic regressions. */
import { range } from "d3-array";
import { maxMark } from "../../core/marks/model.ts";
import { sigmoid } from "../../core/maths.ts";
import { minimise } from "../optimise/lbfgs.ts";
import { type Predict, totalLoss, validationSplit } from "./predict.ts";
import { MISSING, passRates, type Responses } from "./responses.ts";

export function fitFlat(train: Responses): Predict {
  const rates = passRates(train);
  return ({ passes }) => new Float32Array(passes.length).map((_, cell) => rates[cell % rates.length]);
}

/** Logistic regression on the share of the other items passed, measured from their usual pass rates. */
export function fitOneAbility(train: Responses): Predict {
  const rates = passRates(train);
  const width = rates.length;
  const abilities = ({ students, passes }: Responses): Float32Array => {
    const values = new Float32Array(passes.length);
    for (let row = 0; row < students; row++) {
      const surplus = (j: number): number =>
        passes[row * width + j] === MISSING ? 0 : passes[row * width + j] - rates[j];
      let [total, marked] = [0, 0];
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
  const weights = range(width).map((j) => fitLogistic(train, j, { inputs, offset: j, count: 1 }, 0.05));
  return (test) =>
    abilities(test).map((ability, cell) => sigmoid(weights[cell % width][0] * ability + weights[cell % width][1]));
}

/** Precisions of the normal prior on the weights. */
const PENALTIES = [100, 30, 10, 3, 1, 0.3];

/** Logistic regression on each other item's share of its marks. A missing mark counts as the item's mean. */
export function fitPerQuestion(train: Responses): Predict {
  const { items } = train;
  const width = items.length;
  const shares = ({ scores }: Responses): Float32Array =>
    new Float32Array(scores.length).map(
      (_, cell) => items[cell % width].scoreValues[scores[cell]] / maxMark(items[cell % width]),
    );
  const [totals, counts] = [new Float64Array(width), new Float64Array(width)];
  shares(train).forEach((share, cell) => {
    totals[cell % width] += share || 0;
    counts[cell % width] += +(share >= 0);
  });
  const centred = (responses: Responses): Float32Array =>
    shares(responses).map((share, cell) => share - totals[cell % width] / counts[cell % width] || 0);
  const fitWith = (responses: Responses, penalty: number): Predict => {
    const inputs = centred(responses);
    const weights = range(width).map((j) =>
      fitLogistic(responses, j, { inputs, offset: 0, count: width, without: j }, penalty),
    );
    return (test) =>
      centred(test).map((_, cell, all) => sigmoid(linear(weights[cell % width], all, cell - (cell % width))));
  };
  const [inner, validation] = validationSplit(train);
  let best = { penalty: PENALTIES[0], loss: Number.POSITIVE_INFINITY };
  for (const penalty of PENALTIES) {
    const loss = totalLoss(fitWith(inner, penalty)(validation), validation);
    if (loss >= best.loss) break;
    best = { penalty, loss };
  }
  return fitWith(train, best.penalty);
}

/** `count` inputs from `offset` in each student's row, but for the one at `without`. */
interface Features {
  inputs: Float32Array;
  offset: number;
  count: number;
  without?: number;
}

/** The last weight is the intercept. */
function linear(weights: Float64Array, inputs: Float32Array, start: number): number {
  const count = weights.length - 1;
  let total = weights[count];
  for (let i = 0; i < count; i++) total += weights[i] * inputs[start + i];
  return total;
}

function fitLogistic(
  responses: Responses,
  item: number,
  { inputs, offset, count, without }: Features,
  penalty: number,
): Float64Array {
  const { students, passes } = responses;
  const width = responses.items.length;
  const objective = (weights: Float64Array, gradient: Float64Array): number => {
    let loss = 0;
    for (let row = 0; row < students; row++) {
      const passed = passes[row * width + item];
      if (passed === MISSING) continue;
      const start = row * width + offset;
      const chance = sigmoid(linear(weights, inputs, start));
      loss -= Math.log(passed ? chance : 1 - chance);
      for (let i = 0; i < count; i++) gradient[i] += (chance - passed) * inputs[start + i];
      gradient[count] += chance - passed;
    }
    for (let i = 0; i <= count; i++) {
      const precision = i < count ? penalty : 0.05;
      loss += (precision * weights[i] ** 2) / 2;
      gradient[i] += precision * weights[i];
    }
    if (without !== undefined) gradient[without] = 0;
    return loss;
  };
  return minimise(objective, new Float64Array(count + 1), { tolerance: 1e-5 });
}
