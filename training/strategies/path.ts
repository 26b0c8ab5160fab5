/**
 * A strategy's typical path. A run is a move made once or several times running. The path has a move's first run, its
 * second and so on where at least half of the students had one, each at its median place in their logs.
 */
import { ascending, median } from "d3-array";
import type { PathStep } from "../../core/strategies/model.ts";
import { OTHER, type Trace } from "../../core/strategies/trace.ts";
import { HANDFUL } from "./item-work.ts";
import type { Move } from "./moves.ts";

const MOST_STEPS = 20;

interface Run {
  /** From 0 to 1. */
  place: number;
  times: number;
  pause: number;
}

export function typicalPath(moves: readonly Move[], traces: readonly Trace[]): PathStep[] {
  // By move, then by which of its runs it is.
  const runs = moves.map((): Run[][] => []);
  for (const trace of traces) {
    const seen = new Array<number>(moves.length).fill(0);
    for (let start = 0, end = 1; start < trace.moves.length; start = end++) {
      const move = trace.moves[start];
      while (trace.moves[end] === move) end++;
      const nth = seen[move]++;
      runs[move][nth] ??= [];
      runs[move][nth].push({
        place: (start + end) / 2 / trace.moves.length,
        times: end - start,
        pause: trace.pauses[start],
      });
    }
  }
  const fewest = Math.max(HANDFUL, traces.length / 2);
  const usual = runs
    .flatMap((own, move) => own.filter((run) => move !== OTHER && run.length >= fewest).map((run) => ({ move, run })))
    .sort((a, b) => b.run.length - a.run.length)
    .slice(0, MOST_STEPS)
    .map((own) => ({ ...own, place: median(own.run, ({ place }) => place) }))
    .sort((a, b) => ascending(a.place, b.place));
  const path: PathStep[] = [];
  for (const { move, run } of usual) {
    const action = moves[move].name;
    const times = Math.round(median(run, (own) => own.times) ?? 1);
    const last = path.at(-1);
    if (last?.action === action) last.times += times;
    else path.push({ action, times, seconds: medianSeconds(run.map(({ pause }) => pause)) });
  }
  return path;
}

/** To two figures. Absent where too few are timed. */
export function medianSeconds(times: readonly number[]): number | undefined {
  const known = times.filter((time) => time >= 0);
  return known.length < HANDFUL ? undefined : Number((median(known) ?? 0).toPrecision(2));
}
