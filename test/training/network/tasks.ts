import { seededRandom } from "../../../core/random.ts";
import { DEFAULT_SCHEDULE } from "../../../training/network/spec.ts";
import { initialWeights } from "../../../training/network/weights.ts";

export const indexes = (count, first = 0) => Int32Array.from({ length: count }, (_, index) => first + index);

export const SMALL_SPEC = {
  cell: "lstm",
  layers: 1,
  units: 3,
  bidirectional: false,
  embeddingWidth: 4,
  tokenParts: [[0], [1, 5], [2, 5], [3, 5, 6], [4, 6], []],
  partCount: 8,
  numberWidth: 2,
  expertWidth: 2,
  pooling: ["last", "mean", "max"],
  dropout: 0,
  headOutputs: [2, 4, 3],
};

/** Random rows of the given lengths, with random targets, all for training. */
export function randomTask(changes, lengths, seed = 1) {
  const spec = { ...SMALL_SPEC, ...changes };
  const random = seededRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  const floats = (length) => Float32Array.from({ length }, () => 2 * random() - 1);
  const count = lengths.length;
  const starts = new Int32Array(count + 1);
  for (const [row, length] of lengths.entries()) starts[row + 1] = starts[row] + length;
  const heads = Int32Array.from(lengths, () => below(spec.headOutputs.length));
  const rows = {
    count,
    starts,
    tokens: Int32Array.from({ length: starts[count] }, () => below(spec.tokenParts.length)),
    numbers: floats(starts[count] * spec.numberWidth),
    numberWidth: spec.numberWidth,
    expert: floats(count * spec.expertWidth),
    expertWidth: spec.expertWidth,
    heads,
  };
  const targets = {
    values: Float32Array.from(heads, (head) => (spec.headOutputs[head] > 1 ? below(spec.headOutputs[head]) : random())),
    weights: Float32Array.from(lengths, () => 0.5 + random()),
  };
  return {
    spec,
    rows,
    targets,
    trainRows: indexes(count),
    validationRows: indexes(0),
    schedule: DEFAULT_SCHEDULE,
    seed,
  };
}

/** Every weight and every bias is non-zero, and differs from the rest. */
export function randomWeights(spec, size = 0.7) {
  const random = seededRandom(7);
  const weights = initialWeights(spec, random, 1);
  for (const { data } of Object.values(weights)) data.set(data.map(() => size * (2 * random() - 1)));
  return weights;
}

export const largestGap = (a, b) => {
  if (a.length !== b.length) throw new Error(`Lengths differ: ${a.length} and ${b.length}`);
  return Array.from(a).reduce((gap, value, index) => Math.max(gap, Math.abs(value - b[index])), 0);
};
