/** How long an item took, and how often it was skipped, guessed at or returned to. */
import { quantileSorted } from "d3-array";
import { isRapidResponse } from "../../core/logs/faults.ts";
import type { ItemLog } from "../../core/logs/item-logs.ts";
import type { LoggedItem } from "../../core/logs/layout.ts";
import { type ObservedWork, type Quartiles, SMALLEST_CELL } from "../../core/observed.ts";

export interface WorkTally {
  students: number;
  answered: number;
  skipped: number;
  guessed: number;
  returned: number;
  seconds: Record<"passed" | "failed" | "unmarked", number[]>;
}

/** With five students, each quartile would be one student's own time. */
const FEWEST_FOR_QUARTILES = 2 * SMALLEST_CELL;

export const noWork = (): WorkTally => ({
  students: 0,
  answered: 0,
  skipped: 0,
  guessed: 0,
  returned: 0,
  seconds: { passed: [], failed: [], unmarked: [] },
});

export const isRapidGuess = (log: ItemLog): boolean => isRapidResponse(log) && log.firstAnswer >= 0;

export function addWork(tally: WorkTally, log: ItemLog, passed: boolean | undefined): void {
  tally.students++;
  tally.answered += Number(log.firstAnswer >= 0);
  tally.skipped += Number(log.skipped);
  tally.guessed += Number(isRapidGuess(log));
  tally.returned += Number(log.visits > 1);
  // An open log with no mark was cut short, so its time is not the item's.
  if (Number.isNaN(log.seconds) || (log.open && passed === undefined)) return;
  tally.seconds[passed === undefined ? "unmarked" : passed ? "passed" : "failed"].push(log.seconds);
}

export function describeWork(tally: WorkTally, { answeredBy }: LoggedItem): ObservedWork | undefined {
  if (tally.students < SMALLEST_CELL) return undefined;
  const shown = (count: number): number | null => (count < SMALLEST_CELL ? null : count);
  const { passed, failed, unmarked } = tally.seconds;
  const seconds = quartilesOf([...passed, ...failed, ...unmarked]);
  return {
    students: tally.students,
    seconds,
    secondsPassed: seconds && quartilesOf(passed),
    secondsFailed: seconds && quartilesOf(failed),
    skipped: answeredBy && shown(tally.skipped),
    guessed: seconds && tally.answered > 0 ? shown(tally.guessed) : undefined,
    returned: shown(tally.returned),
  };
}

/** Times that are mostly 0 come from a player that stamps a page's answers at once, and say nothing. */
function quartilesOf(seconds: readonly number[]): Quartiles | undefined {
  if (seconds.length < FEWEST_FOR_QUARTILES) return undefined;
  const sorted = Array.from(Float64Array.from(seconds).sort());
  const at = (share: number): number => Number(quantileSorted(sorted, share)?.toPrecision(3));
  return at(0.5) > 0 ? [at(0.25), at(0.5), at(0.75)] : undefined;
}
