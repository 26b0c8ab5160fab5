/** Groupings for the search to judge. Each is what EM makes of a start, as a label for each row. */
import { greatest, range, sum } from "d3-array";
import { seededRandom } from "../../core/random.ts";
import { fitMixture, type Mixture } from "./mixture.ts";
import { holdersOf, type Row, type Sample } from "./sample.ts";

const BY_MOVES = { flags: 1, steps: 0 };
const BY_ORDER = { flags: 0, steps: 1 };
const STARTS = 3;
const SHORT_RUN = 10;
/** For more than two classes, EM has many local optima. The best of many short runs is run on (Biernacki et al. 2003). */
const RANDOM_STARTS = 16;
const LONG_RUN = 100;

/** Two classes, by which moves were made. */
export function cutsByMoves(sample: Sample, rows: readonly Row[]): number[][] {
  const { patterns, patternOf } = flagPatterns(rows);
  const cuts = tellingFlags(sample, patterns).map((flag) => {
    const labels = patterns.map(({ flags }) => Number(flags.includes(flag)));
    return fitMixture(sample, patterns, { labels, classes: 2 }, BY_MOVES, SHORT_RUN).labels;
  });
  return distinctCuts(cuts).map((labels) => patternOf.map((pattern) => labels[pattern]));
}

/** Two classes, by how often and in what order moves were made. */
export function cutsByOrder(sample: Sample, rows: readonly Row[]): number[][] {
  const cuts = halvingSteps(sample, rows).map((step) => {
    const labels = rows.map(({ steps }) => Number(steps.includes(step)));
    return fitMixture(sample, rows, { labels, classes: 2 }, BY_ORDER, 2 * SHORT_RUN).labels;
  });
  return distinctCuts(cuts);
}

/** Any number of classes of all the sample's rows, by which moves were made. */
export function classesByMoves(sample: Sample, classes: number): number[] {
  const { patterns, patternOf } = flagPatterns(sample.rows);
  const run = (labels: number[], iterations: number): Mixture =>
    fitMixture(sample, patterns, { labels, classes }, BY_MOVES, iterations);
  const random = seededRandom(0);
  const short = range(RANDOM_STARTS).map(() =>
    run(
      patterns.map(() => Math.floor(random() * classes)),
      2 * SHORT_RUN,
    ),
  );
  const best = greatest(short, ({ logLikelihood }) => logLikelihood) ?? short[0];
  const { labels } = run(best.labels, LONG_RUN);
  return patternOf.map((pattern) => labels[pattern]);
}

const distinctCuts = (cuts: readonly number[][]): number[][] =>
  cuts.filter(
    (cut, place) =>
      !cuts.slice(0, place).some((other) => cut.every((side, row) => (side === cut[0]) === (other[row] === other[0]))),
  );

/** One row for each set of flags, which stands for all the students who have it. */
function flagPatterns(rows: readonly Row[]): { patterns: Row[]; patternOf: number[] } {
  const patterns: Row[] = [];
  const places = new Map<string, number>();
  const patternOf = rows.map((row) => {
    const key = String.fromCharCode(...row.flags.toSorted((a, b) => a - b));
    const place = places.get(key) ?? patterns.push({ ...row, students: 0 }) - 1;
    places.set(key, place);
    patterns[place].students += row.students;
    return place;
  });
  return { patterns, patternOf };
}

/** The moves that go most closely with others, so that a small group with moves of its own is found too. */
function tellingFlags({ table }: Sample, rows: readonly Row[]): number[] {
  const size = table.firstStep;
  const together = new Int32Array(size * size);
  for (const { flags, students } of rows)
    for (const a of flags) for (const b of flags) if (a < size && b < size) together[a * size + b] += students;
  const everyone = sum(rows, ({ students }) => students);
  const share = (a: number, b = a): number => together[a * size + b] / everyone;
  const varying = range(size).filter((flag) => share(flag) > 0 && share(flag) < 1);
  const spreads = range(size).map((flag) => Math.sqrt(share(flag) * (1 - share(flag))));
  const correlation = (a: number, b: number): number => (share(a, b) - share(a) * share(b)) / (spreads[a] * spreads[b]);
  const ties = range(size).map(
    (a) => spreads[a] && spreads[a] * sum(varying, (b) => (a === b ? 0 : correlation(a, b) ** 2)),
  );
  const chosen: number[] = [];
  for (const flag of varying.toSorted((a, b) => ties[b] - ties[a] || a - b))
    if (chosen.length < STARTS && chosen.every((other) => Math.abs(correlation(flag, other)) < 0.5)) chosen.push(flag);
  return chosen;
}

/** The steps that come nearest to halving the rows. */
function halvingSteps({ table }: Sample, rows: readonly Row[]): number[] {
  const takers = holdersOf(
    rows.map(({ steps }) => steps),
    table.firstThreshold,
  );
  const balance = (step: number): number => Math.min(takers[step], rows.length - takers[step]);
  return range(takers.length)
    .filter((step) => balance(step) > 1)
    .sort((a, b) => balance(b) - balance(a) || a - b)
    .slice(0, STARTS);
}
