/** Learns which actions open and close a visit, where their names do not say: `öffnen`, `item_viewed`. */
import { greatest, median, pairs, rollups } from "d3-array";
import { actionTraits, type VisitEdges } from "../../core/actions.ts";
import { type ActionEvent, type Attempt, hasLog, secondsBetween } from "../../core/attempt.ts";
import { withoutIgnored } from "../../core/logs/ignored.ts";
import type { ReadingRules } from "../../core/pace/work.ts";

/** The share of visits that an edge is at, and of its events that are at that edge. */
const NEARLY_ALL = 0.9;
/** Turning a page takes under this share of the time spent on it. Giving a first answer does not. */
const TURNING_SHARE = 0.2;
/** With work in fewer visits than this, the closing action may be all that the log shows of an answer. */
const WORKED_SHARE = 0.8;
const MOST_ATTEMPTS = 200;

/** Undefined where the names say already, or no action does so. */
export function findVisitEdges(attempts: readonly Attempt[], rules: ReadingRules): VisitEdges | undefined {
  const sittings = attempts
    .filter(hasLog)
    .slice(0, MOST_ATTEMPTS)
    .map((attempt) => visitsOf(withoutIgnored(attempt, rules.ignored).events));
  const visits = sittings.flat();
  const edgeAt = (place: number): string | undefined => {
    const counts = rollups(
      visits,
      ({ length }) => length,
      (visit) => visit.at(place)?.action as string,
    );
    const [action, count] = greatest(counts, ([, own]) => own) ?? ["", 0];
    const events = visits.flat().filter((event) => event.action === action).length;
    const { opensVisit, closesVisit, answers } = actionTraits(action, rules.actionKinds);
    const isNamed = opensVisit || closesVisit || answers;
    return count > NEARLY_ALL * Math.max(visits.length, events) && !isNamed ? action : undefined;
  };
  const opens = edgeAt(0);
  if (opens === undefined) return undefined;
  const between = (from?: ActionEvent, to?: ActionEvent): number | undefined =>
    from?.time === undefined || to?.time === undefined ? undefined : secondsBetween(from.time, to.time);
  const turning = median(sittings.flatMap((own) => pairs(own, (a, b) => between(a.at(-1), b[0]))));
  const staying = median(visits, (visit) => between(visit[0], visit.at(-1)));
  if (turning === undefined || turning >= TURNING_SHARE * (staying ?? 0)) return undefined;
  const isWorked = visits.filter(({ length }) => length > 2).length >= WORKED_SHARE * visits.length;
  return { opens, closes: isWorked ? edgeAt(-1) : undefined };
}

function visitsOf(events: readonly ActionEvent[]): ActionEvent[][] {
  const starts = [...events.keys()].filter((k) => events[k].item !== events[k - 1]?.item);
  return starts.map((start, k) => events.slice(start, starts[k + 1]));
}
