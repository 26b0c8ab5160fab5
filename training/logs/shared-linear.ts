/**
 * The linear member of a bank, whose items each meet too few students for a model of their own. An item's weight for a
 * feature is the sum of its kind's, its family's and its own. Each level is fitted, as linear.ts describes, to what the
 * levels above it leave.
 *
 * Within a kind, the groups of a level share their priors, which are learnt from a sample of them: one penalty, and for
 * each role that a feature can have a variance in proportion to its weights' mean square (adaptive ridge; Grandvalet 1998).
 * So an item learns its own key from a few dozen students, and leaves the rest to its kind.
 */
import { bisectLeft, mean, range } from "d3-array";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { choosePenalty, type LinearHead } from "./linear.ts";
import { type ColumnRule, type DesignMatrix, designOf, fitWithout, strongPenalty } from "./linear-design.ts";
import {
  type CrossFitted,
  flatOutputs,
  freeOutputCount,
  headRows,
  NO_FOLD,
  type SparseTrainingSet,
} from "./training-set.ts";

interface SharedLinearInput {
  trainingSet: SparseTrainingSet;
  /** For each level above the items, kinds first: its groups of heads. A group's heads have the same classes. */
  levels: number[][][];
  /** For each feature: the first that means the same on any item, and the first with the same role. */
  sharedIds: Int32Array;
  roles: Int32Array;
}

interface LevelPrior extends ColumnRule {
  penalty: number;
}

/** Enough rows to settle one group's weights, and a level's priors. */
const MAX_GROUP_ROWS = 12_000;
const PRIOR_ROWS = 8000;
const REWEIGHTINGS = 2;
/** A level may have nothing to add, so the walk starts at this many times the usual penalty, and follows small gains. */
const WALK = { start: 243, steps: 11, leastGain: 1e-4 };

export const workerTasks = defineWorkerTasks(import.meta.url, { fitSharedLinear });

function fitSharedLinear(input: SharedLinearInput): CrossFitted<LinearHead[]> {
  const { trainingSet, levels } = input;
  const heads = headsOf(trainingSet);
  const [served, ...heldOut] = [NO_FOLD, ...range(trainingSet.heldOutFolds)].map(
    (fold) => new SummedModel(input, heads, fold),
  );
  const kindOf = new Map(levels[0].flatMap((group, kind) => group.map((head) => [head, kind] as const)));
  const byKind = (groups: number[][]): number[][][] => [...Map.groupBy(groups, ([head]) => kindOf.get(head)).values()];
  for (const groups of [...levels, heads.map((_, head) => [head])].flatMap(byKind)) {
    const { penalty, ...rule } = fitPrior(
      input,
      heldOut[0],
      groups.map((group) => rowsOf(heads, group)),
    );
    for (const group of groups) {
      const design = designOf(trainingSet.rows.sparse, headRows(trainingSet, rowsOf(heads, group)), rule);
      // A held-out model must not start from one that has seen its fold. The served one may.
      const fits = heldOut.map((model) => model.fitAndAdd(group, design, rule, penalty, zerosFor(design)));
      served.fitAndAdd(group, design, rule, penalty, fits[0]);
    }
  }
  return { heldOut: heldOut.map(({ models }) => models), served: served.models };
}

/**
 * The process score's target averages 0 on each item. An intercept fitted without a fold would then be that fold's mean
 * with its sign turned, which would drown what little the logs say.
 */
const isCentred = ({ headOutputs }: SparseTrainingSet): boolean => headOutputs[0] === 1;

interface HeadData {
  rows: Int32Array;
  /** The features that its rows have, in ascending order. */
  ids: Int32Array;
}

/** Only the heads that have rows, which come first. */
function headsOf({ rows: { heads, sparse } }: SparseTrainingSet): HeadData[] {
  const byHead = [...Map.groupBy(heads.keys(), (row) => heads[row])].sort(([a], [b]) => a - b);
  return byHead.map(([, rows]) => {
    const ids = new Set<number>();
    for (const row of rows)
      for (let at = sparse.starts[row]; at < sparse.starts[row + 1]; at++) ids.add(sparse.ids[at]);
    return { rows: Int32Array.from(rows), ids: Int32Array.from(ids).sort() };
  });
}

function rowsOf(heads: readonly HeadData[], group: readonly number[]): Int32Array {
  const rows = Int32Array.from(group.flatMap((head) => Array.from(heads[head].rows)));
  const stride = Math.ceil(rows.length / MAX_GROUP_ROWS);
  return rows.filter((_, place) => place % stride === 0);
}

const zerosFor = ({ squares, freeOutputs }: DesignMatrix): Float64Array =>
  new Float64Array(squares.length * freeOutputs);

function fitPrior(
  { trainingSet, sharedIds, roles }: SharedLinearInput,
  above: SummedModel,
  groups: readonly Int32Array[],
): LevelPrior {
  const total = groups.reduce((count, rows) => count + rows.length, 0);
  // By the golden ratio, since a fixed stride could fall in step with the bank's order of formats.
  const sample = groups.filter((_, place) => (place * 0.618034) % 1 < PRIOR_ROWS / total);
  const noIntercept = isCentred(trainingSet);
  let featureScales: Float32Array = new Float32Array(sharedIds.length).fill(1);
  for (let round = 0; ; round++) {
    const trials = sample.map((rows) => {
      const design = above.withOffsets(
        designOf(trainingSet.rows.sparse, headRows(trainingSet, rows), { featureScales, sharedIds, noIntercept }),
      );
      return { design, fold: above.fold, start: zerosFor(design) };
    });
    const { fits, penalty } = choosePenalty(
      trials,
      WALK.start * (mean(trials, ({ design }) => strongPenalty(design)) ?? 1),
      WALK,
    );
    if (round === REWEIGHTINGS) return { featureScales, sharedIds, noIntercept, penalty };
    featureScales = scalesByRole(
      trials.map(({ design }, k) => ({ design, fit: fits[k] })),
      featureScales,
      roles,
    );
  }
}

/** A role's RMS weight over that of all roles. Each role counts one more weight of the usual size. */
function scalesByRole(
  fitted: readonly { design: DesignMatrix; fit: Float64Array }[],
  featureScales: Float32Array,
  roles: Int32Array,
): Float32Array {
  const squares = new Float64Array(roles.length);
  const counts = new Float64Array(roles.length);
  const all = { squares: 1e-12, count: 1e-12 };
  for (const { design, fit } of fitted) {
    for (let k = 0; k < design.ids.length * design.freeOutputs; k++) {
      const id = design.ids[Math.floor(k / design.freeOutputs)];
      const square = (fit[k] * featureScales[id]) ** 2;
      squares[roles[id]] += square;
      counts[roles[id]]++;
      all.squares += square;
      all.count++;
    }
  }
  const usual = all.squares / all.count;
  return Float32Array.from(roles, (role) => Math.sqrt((squares[role] / usual + 1) / (counts[role] + 1)));
}

/** The sum of the levels so far for each head, fitted without one fold. */
class SummedModel {
  readonly fold: number;
  readonly models: LinearHead[];
  readonly #input: SharedLinearInput;
  /** By feature: its place among its head's `ids`. */
  readonly #placeOf: Int32Array;

  constructor(input: SharedLinearInput, heads: readonly HeadData[], fold: number) {
    const { trainingSet, sharedIds } = input;
    this.fold = fold;
    this.#input = input;
    this.#placeOf = new Int32Array(sharedIds.length);
    this.models = heads.map(({ rows, ids }, head) => {
      for (let place = 0; place < ids.length; place++) this.#placeOf[ids[place]] = place;
      const width = freeOutputCount(trainingSet.headOutputs[head]);
      const weights = new Float32Array((ids.length + 1) * width);
      if (!isCentred(trainingSet)) weights.set(flatOutputs(headRows(trainingSet, rows), fold), ids.length * width);
      return { ids, weights };
    });
  }

  withOffsets(design: DesignMatrix): DesignMatrix {
    const { heads, sparse } = this.#input.trainingSet.rows;
    const width = design.freeOutputs;
    const offsets = new Float32Array(design.rows.length * width);
    design.rows.forEach((row, place) => {
      const { ids, weights } = this.models[heads[row]];
      for (let k = 0; k < width; k++) {
        let total = weights[ids.length * width + k];
        for (let at = sparse.starts[row]; at < sparse.starts[row + 1]; at++)
          total += sparse.values[at] * weights[this.#placeOf[sparse.ids[at]] * width + k];
        offsets[place * width + k] = total;
      }
    });
    return { ...design, offsets };
  }

  fitAndAdd(
    group: readonly number[],
    design: DesignMatrix,
    { featureScales }: ColumnRule,
    penalty: number,
    start: Float64Array,
  ): Float64Array {
    const fit = fitWithout(this.withOffsets(design), this.fold, penalty, start);
    const width = design.freeOutputs;
    for (const head of group) {
      const { ids, weights } = this.models[head];
      for (let place = 0; place < ids.length; place++) {
        const id = this.#input.sharedIds[ids[place]];
        const column = bisectLeft(design.ids, id);
        if (design.ids[column] !== id) continue;
        for (let k = 0; k < width; k++) weights[place * width + k] += fit[column * width + k] * featureScales[id];
      }
      for (let k = 0; k < width; k++) weights[ids.length * width + k] += fit[design.ids.length * width + k];
    }
    return fit;
  }
}
