/**
 * xAPI statements, Caliper events and QTI item results all become `Statement`s: the little of each that a model can
 * use, under the sender's own id. An attempt is replayed from its statements whenever it is read, so they may arrive
 * in any order, twice, or after the statement that voids them.
 */
import type { Attempt } from "../../core/attempt.ts";
import { eventsOf, type ItemRecord, layOutVisits } from "./visits.ts";

export interface Statement extends Pick<Attempt, "covariates" | "timeAllowance"> {
  id: string;
  /** Seconds since 1970, or the event's own time where `order` is set. */
  time?: number;
  /** Set on an event from our own export: its place in the log. Such events are replayed as they stand. */
  order?: number;
  /** Absent where the statement is about the whole attempt. */
  item?: string;
  itemType?: string;
  /** The page or set that holds the item, where that could itself be taken for an item. */
  container?: string;
  actions: string[];
  /** Seconds spent on the visit that this statement ends. */
  duration?: number;
  /** Seconds spent on the item over all visits so far, which is what QTI reports. */
  totalDuration?: number;
  mark?: number;
  /** Set where the sender names no attempts, and this says that the whole test was completed. */
  endsAttempt?: true;
}

export const hasActions = ({ actions }: Statement): boolean => actions.length > 0;

export type ReplayedAttempt = Pick<Attempt, "events" | "marks" | "covariates" | "timeAllowance">;

/** Takes statements in order of arrival, which settles ties. The first with an id stands, and the latest mark. */
export function replayStatements(statements: readonly Statement[], voided: ReadonlySet<string>): ReplayedAttempt {
  const seen = new Set<string>();
  const distinct = statements.filter(({ id }) => !voided.has(id) && !seen.has(id) && seen.add(id));
  const containers = new Set(distinct.flatMap(({ container }) => container ?? []));
  const valid = inOrder(distinct.filter(({ item }) => item === undefined || !containers.has(item)));
  const exported = itemRecords(valid.filter(({ order }) => order !== undefined)).flatMap(eventsOf);
  const visits = layOutVisits(itemRecords(valid.filter(({ order }) => order === undefined)));
  const replayed: ReplayedAttempt = { events: exported.concat(visits) };
  const marks = new Map<string, number>();
  for (const { item, mark, covariates, timeAllowance } of valid) {
    // Models count marks from 0, and a penalty under negative marking says only that the answer was wrong.
    if (item !== undefined && mark !== undefined) marks.set(item, Math.max(0, mark));
    if (covariates) replayed.covariates = covariates;
    if (timeAllowance) replayed.timeAllowance = timeAllowance;
  }
  if (marks.size > 0) replayed.marks = Object.fromEntries(marks);
  return replayed;
}

/** By time. A statement with none stays behind the one that came before it. */
function inOrder(statements: Statement[]): Statement[] {
  statements.sort((a, b) => (a.order ?? -1) - (b.order ?? -1));
  let time = -Number.MAX_VALUE;
  const timed = statements.map((statement) => {
    time = statement.time ?? time;
    return { statement, time };
  });
  return timed.sort((a, b) => a.time - b.time).map(({ statement }) => statement);
}

/** QTI reports an item's time so far, and a visit's is the rise in it. */
function itemRecords(statements: Statement[]): ItemRecord[] {
  const totals = new Map<string, number>();
  return statements.flatMap(({ item, itemType, actions, time, duration, totalDuration }) => {
    if (item === undefined || actions.length === 0) return [];
    if (totalDuration === undefined) return { item, itemType, actions, time, duration };
    const before = totals.get(item) ?? 0;
    totals.set(item, totalDuration);
    // A total that falls comes from a player that starts its clock again at each visit.
    return {
      item,
      itemType,
      actions,
      time,
      duration: totalDuration >= before ? totalDuration - before : totalDuration,
    };
  });
}
