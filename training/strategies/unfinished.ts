/**
 * Fits the weights for logs that are still open. A log's first moves often look like a whole log of another strategy, so
 * the finished weights would be sure and wrong. These are a softmax regression from the beginnings of the training logs
 * to the strategy that each log ended in.
 */
import { sum } from "d3-array";
import { softmaxInPlace } from "../../core/maths.ts";
import { addLogits, type FeatureTable, featureCount, featuresOf } from "../../core/strategies/features.ts";
import type { Trace } from "../../core/strategies/trace.ts";
import { minimise, type Objective } from "../optimise/lbfgs.ts";
import { HANDFUL } from "./item-work.ts";
import { holdersOf } from "./sample.ts";

const MOST_BEGINNINGS = 4000;
const MOST_FOR_EACH_TRACE = 3;
/** The precision of each weight's normal prior, against one observation for each student. */
const RIDGE = 0.3;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

export function fitUnfinishedWeights(
  table: FeatureTable,
  traces: readonly Trace[],
  labels: readonly number[],
  classes: number,
): Float64Array {
  const each = Math.max(1, Math.min(MOST_FOR_EACH_TRACE, Math.floor(MOST_BEGINNINGS / traces.length)));
  const examples = traces.flatMap((trace, place) =>
    Array.from({ length: each }, (_, draw) => {
      // Multiples of the golden ratio spread evenly, with no seed.
      const share = (((place * GOLDEN_RATIO) % 1) + draw) / each;
      return { features: [...new Set(featuresOf(table, beginningOf(trace, share)))], label: labels[place] };
    }),
  );
  // A feature that only a few students' beginnings have keeps a weight of 0.
  const byStudent = traces.map((_, place) =>
    examples.slice(place * each, (place + 1) * each).flatMap((own) => own.features),
  );
  const holders = holdersOf(byStudent, featureCount(table));
  for (const example of examples) example.features = example.features.filter((feature) => holders[feature] >= HANDFUL);
  const chances = new Float64Array(classes);
  const objective: Objective = (weights, gradient) => {
    let loss = 0;
    for (const { features, label } of examples) {
      const own = addLogits(chances.fill(0), weights, features)[label];
      loss += softmaxInPlace(chances) - own;
      chances[label] -= 1;
      for (const feature of features) for (let k = 0; k < classes; k++) gradient[feature * classes + k] += chances[k];
    }
    for (let place = 0; place < weights.length; place++) {
      loss += (each * RIDGE * weights[place] ** 2) / 2;
      gradient[place] += each * RIDGE * weights[place];
    }
    return loss;
  };
  return minimise(objective, new Float64Array(featureCount(table) * classes), { maxIterations: 30, tolerance: 1e-3 });
}

/** From one move up to all of them: a student who has made their last move may not have left yet. */
function beginningOf({ moves, pauses }: Trace, share: number): Trace {
  const length = Math.ceil(share * moves.length);
  const soFar = pauses.slice(0, length);
  return { moves: moves.slice(0, length), pauses: soFar, seconds: sum(soFar) };
}
