/** The check on an attempt as it comes in from a program, which may not have kept to the types. */
import { checkRules } from "./adaptive/rules.ts";
import { type ActionEvent, type Attempt, MAX_EVENTS_PER_ATTEMPT } from "./attempt.ts";
import { InputError } from "./errors.ts";

/** Anything higher is a percentage, or minutes. */
const MAX_TIME_ALLOWANCE = 10;

/** JavaScript, JSON and databases each have their own way to say "none". */
const isAbsent = (value: unknown): boolean => value === undefined || value === null || Number.isNaN(value);

/**
 * @returns The attempt without any mark, time or time allowance that is null or NaN, or a mark that is undefined.
 * @throws InputError where one of those is not a number, the allowance is out of range, or there are too many events.
 */
export function checkedAttempt<T extends Attempt>(attempt: T): T {
  const { student, events, marks } = attempt;
  if (events.length > MAX_EVENTS_PER_ATTEMPT) {
    throw new InputError(
      `Student ${student} has ${events.length} events; an attempt holds at most ${MAX_EVENTS_PER_ATTEMPT}.`,
    );
  }
  const timeAllowance = isAbsent(attempt.timeAllowance) ? undefined : attempt.timeAllowance;
  if (timeAllowance !== undefined && !(timeAllowance > 0 && timeAllowance <= MAX_TIME_ALLOWANCE))
    throw new InputError(`Student ${student} has a time allowance of ${timeAllowance}. Give 1.25 for 25% extra time.`);
  if (attempt.adaptive) checkRules(attempt.adaptive);
  const hasSoundTimes = events.every(({ time }) => time === undefined || Number.isFinite(time));
  const hasSoundMarks = Object.values(marks ?? {}).every(Number.isFinite);
  if (hasSoundTimes && hasSoundMarks && timeAllowance === attempt.timeAllowance) return attempt;
  return {
    ...attempt,
    timeAllowance,
    events: hasSoundTimes ? events : events.map((event) => checkedEvent(student, event)),
    marks: marks && checkedMarks(student, marks),
  };
}

function checkedEvent(student: string, event: ActionEvent): ActionEvent {
  if (isAbsent(event.time)) return { ...event, time: undefined };
  if (Number.isFinite(event.time)) return event;
  throw new InputError(`Student ${student} has an event on ${event.item} whose time is not a number. Give seconds.`);
}

function checkedMarks(student: string, marks: Record<string, number>): Record<string, number> {
  const present = Object.entries(marks).filter(([, mark]) => !isAbsent(mark));
  const invalid = present.find(([, mark]) => !Number.isFinite(mark));
  if (invalid) throw new InputError(`Student ${student} has a mark on ${invalid[0]} that is not a number.`);
  return Object.fromEntries(present);
}
