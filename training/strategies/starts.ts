/** The cuts that EM starts from. Each divides the rows by whether they have one feature. */
import { range, sum } from "d3-array";
import type { Row, Sample } from "./sample.ts";

const STARTS = 3;

/** By the moves that go most closely with others, so that a small group with moves of its own is found too. */
export function startsByMove({ table }: Sample, rows: readonly Row[]): number[][] {
  const size = table.firstStep;
  const together = new Int32Array(size * size);
  for (const { flags } of rows)
    for (const a of flags) for (const b of flags) if (a < size && b < size) together[a * size + b]++;
  const share = (a: number, b = a): number => together[a * size + b] / rows.length;
  const varying = range(size).filter((flag) => share(flag) > 0 && share(flag) < 1);
  const spreads = range(size).map((flag) => Math.sqrt(share(flag) * (1 - share(flag))));
  const correlation = (a: number, b: number): number => (share(a, b) - share(a) * share(b)) / (spreads[a] * spreads[b]);
  const ties = range(size).map(
    (a) => spreads[a] && spreads[a] * sum(varying, (b) => (a === b ? 0 : correlation(a, b) ** 2)),
  );
  const chosen: number[] = [];
  for (const flag of varying.toSorted((a, b) => ties[b] - ties[a] || a - b))
    if (chosen.length < STARTS && chosen.every((other) => Math.abs(correlation(flag, other)) < 0.5)) chosen.push(flag);
  return chosen.map((flag) => rows.map(({ flags }) => Number(flags.includes(flag))));
}

/** By the steps that come nearest to halving the rows. */
export function startsByStep({ table }: Sample, rows: readonly Row[]): number[][] {
  const takers = new Int32Array(table.firstThreshold);
  const lastTaker = new Int32Array(table.firstThreshold).fill(-1);
  for (const [place, { steps }] of rows.entries()) {
    for (const step of steps) {
      if (lastTaker[step] !== place) takers[step]++;
      lastTaker[step] = place;
    }
  }
  const balance = (step: number): number => Math.min(takers[step], rows.length - takers[step]);
  return range(takers.length)
    .filter((step) => balance(step) > 1)
    .sort((a, b) => balance(b) - balance(a) || a - b)
    .slice(0, STARTS)
    .map((step) => rows.map(({ steps }) => Number(steps.includes(step))));
}
