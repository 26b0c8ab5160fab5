import { max } from "d3-array";
import type { IgnoredReason } from "../../core/messages/files.ts";
import type { ItemMaxima } from "../logs/items.ts";
import type { Statement } from "./statement.ts";

/** Whose attempt a statement belongs to. Senders leave out much of it. */
export interface StatementOwner {
  student: string;
  test?: string;
  attempt?: string;
  cohort?: string;
  /** The system that the student's id belongs to, where the id does not say. */
  site?: string;
  /** Set where nothing was left out, as in our own export: there, no attempt means none. */
  isComplete?: boolean;
}

export interface OwnedStatement {
  owner: StatementOwner;
  statement: Statement;
}

/** What the reader of each standard adds to. */
export interface ParsedStatements {
  statements: OwnedStatement[];
  voided: Set<string>;
  maxima: ItemMaxima;
  ignored: Partial<Record<IgnoredReason, number>>;
}

export const noParsedStatements = (): ParsedStatements => ({
  statements: [],
  voided: new Set(),
  maxima: new Map(),
  ignored: {},
});

export function ignore(parsed: ParsedStatements, reason: IgnoredReason, count = 1): void {
  if (count > 0) parsed.ignored[reason] = (parsed.ignored[reason] ?? 0) + count;
}

export interface StatementGroup {
  owner: StatementOwner;
  statements: Statement[];
  /** The earliest time known, in seconds since 1970. */
  start: number;
}

/** An attempt that an earlier batch began. */
export interface KnownAttempt extends Omit<StatementGroup, "statements"> {
  /** The times of its statements that end an attempt. */
  ends?: readonly number[];
}

export const endsOf = (statements: readonly Statement[]): number[] =>
  statements.flatMap(({ endsAttempt, time }) => (endsAttempt && time !== undefined ? time : []));

/** The last answers are sent along with the statement that ends their attempt, and may be stamped just after it. */
const SENT_TOGETHER_SECONDS = 1;
const RETAKE = "after ";

export const namesItsAttempt = ({ test, attempt, isComplete }: StatementOwner): boolean =>
  isComplete || (test !== undefined && attempt !== undefined);

/**
 * Groups statements by attempt. One that names its test or its attempt but not both, as a Caliper skip does, joins
 * the student's matching attempt that was under way at the time. Where no attempt is named at all, each statement that
 * ends one starts a retake, which is named by that moment so that every batch gives it the same name.
 */
export function groupByAttempt(
  owned: readonly OwnedStatement[],
  known: readonly KnownAttempt[] = [],
): StatementGroup[] {
  const identified = Map.groupBy(
    [
      ...known.filter(({ owner }) => !owner.attempt?.startsWith(RETAKE)),
      ...group(owned.filter(({ owner }) => namesItsAttempt(owner))),
    ],
    (one) => one.owner.student,
  );
  for (const attempts of identified.values()) attempts.sort((a, b) => a.start - b.start);
  const endings = Map.groupBy(
    [
      ...known,
      ...owned.flatMap(({ owner, statement }) => (statement.endsAttempt ? { owner, ends: endsOf([statement]) } : [])),
    ],
    ({ owner }) => owner.student,
  );
  const asRetake = (owner: StatementOwner, time: number): StatementOwner => {
    const ends = (endings.get(owner.student) ?? []).flatMap((one) => (one.owner.test === owner.test && one.ends) || []);
    const latest = max(ends.filter((end) => end + SENT_TOGETHER_SECONDS < time));
    return latest === undefined ? owner : { ...owner, attempt: RETAKE + new Date(1000 * latest).toISOString() };
  };
  return group(
    owned.map(({ owner, statement }) => {
      if (namesItsAttempt(owner)) return { owner, statement };
      const given = owner.test === undefined ? "attempt" : "test";
      const matching = (identified.get(owner.student) ?? []).filter(
        (one) => owner[given] && one.owner[given] === owner[given],
      );
      const time = statement.time ?? Number.MAX_VALUE;
      const underWay = matching.findLast(({ start }) => start <= time) ?? matching.at(0);
      const found = underWay?.owner ?? owner;
      return { owner: found.attempt === undefined ? asRetake(found, time) : found, statement };
    }),
  );
}

function group(owned: readonly OwnedStatement[]): StatementGroup[] {
  const groups = Map.groupBy(owned, ({ owner }) => JSON.stringify([owner.student, owner.test, owner.attempt]));
  return Array.from(groups.values(), (members) => {
    const statements = members.map(({ statement }) => statement);
    const { owner } = members.find(({ owner }) => owner.cohort !== undefined) ?? members[0];
    return { owner, statements, start: firstTimeOf(statements) };
  });
}

export const firstTimeOf = (statements: readonly Statement[]): number =>
  statements.reduce((start, { time }) => Math.min(start, time ?? start), Number.MAX_VALUE);
