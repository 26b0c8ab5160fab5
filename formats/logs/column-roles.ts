/**
 * Settles from a log's first rows what its headings leave open. The findings go into the table's head, so that every
 * shard of the file is read alike.
 */
import { ascending, median } from "d3-array";
import { InputError } from "../../core/errors.ts";
import { parseNumber } from "../table/numbers.ts";
import { quoted } from "../table/rows.ts";
import type { Table } from "../table/table.ts";
import { answerColumns } from "./answers.ts";
import { unitInName } from "./column-names.ts";
import { ABSENT, findColumn, keyColumns } from "./columns.ts";
import type { ReadOptions } from "./options.ts";
import { isCalendarTime, parseTime, secondsPerUnit, type TimeColumn } from "./times.ts";

interface SampledRow {
  item: string;
  attempt: string;
  order?: string;
  /** NaN where there is none. */
  time: number;
}

/** Durations fall as often as they rise, so this many steps all one way are a clock. */
const MIN_CLOCK_STEPS = 8;
/** But one item may always take longer than the one before. */
const MIN_CLOCK_STEPS_PER_STUDENT = 3;

/** No answer takes hours. */
const TIME_OF_DAY = /^(0?[1-9]|[12]\d):\d\d:\d\d/;

const SECONDS_PER_HOUR = 3600;
/** Half an hour between answers, or 1.8 s in milliseconds. */
const LONGEST_USUAL_STEP = 1800;

export function markColumnRoles(table: Table, options: ReadOptions): void {
  markTimeRoles(table, options);
  const isOfAnswers = !options.columns?.action && findColumn(table, "action") === ABSENT;
  const item = findColumn(table, "item", options.columns?.item);
  const answers = isOfAnswers && item !== ABSENT && answerColumns(table, options);
  if (!answers) return;
  const rows = table.sample ?? [];
  // A numbered key is the same on every row of an item, whichever option was chosen. Marks are not.
  const marks = [...Map.groupBy(rows, (cells) => cells[item]).values()]
    .filter((own) => new Set(numbersIn(table, own, answers.option)).size > 1)
    .map((own) => new Set(numbersIn(table, own, answers.mark)));
  if (marks.length > 1 && marks.every(({ size }) => size === 1) && marks.some(([mark]) => mark > 1))
    table.columns[answers.mark].role = "key";
  const name = table.columns[answers.duration]?.name ?? "";
  if (
    !options.timeUnit &&
    !unitInName(name) &&
    (median(numbersIn(table, rows, answers.duration)) ?? 0) > SECONDS_PER_HOUR
  )
    throw new InputError({ code: "durations-too-long", values: { file: table.name, column: quoted(name) } });
  for (const clock of [answers.time, answers.start]) settleClockUnit(table, clock, answers.duration, options);
}

/** A clock that counts from 0 does not tell its unit by its size, as one from 1970 does. Its steps between answers do. */
function settleClockUnit(table: Table, clock: number, duration: number, options: ReadOptions): void {
  const column: TimeColumn | undefined = table.columns[clock];
  if (!column || options.timeUnit || unitInName(column.name)) return;
  const key = keyColumns(table, options, true);
  const rows = table.sample ?? [];
  const attempts = Map.groupBy(rows, (cells) =>
    JSON.stringify([key.studentOf(cells), cells[key.attempt], cells[key.test]]),
  );
  const times = Array.from(attempts.values(), (own) => numbersIn(table, own, clock).sort(ascending));
  if (times.flat().some(isCalendarTime)) return;
  const step = median(times.flatMap((own) => neighbours(own).flatMap(([a, b]) => b - a || []))) ?? 0;
  if (step <= LONGEST_USUAL_STEP) return;
  const usualSeconds =
    (median(numbersIn(table, rows, duration)) ?? Number.NaN) * (secondsPerUnit(table, duration, undefined) ?? 1);
  // Answers follow one another, so a step is about as long as an answer, and somewhat longer with pauses.
  const ratio = step / usualSeconds;
  if (ratio > 500 && ratio < 5000) column.provedUnit = "ms";
  else if (!(ratio < 5))
    throw new InputError({ code: "clock-steps-too-long", values: { file: table.name, column: quoted(column.name) } });
}

const numbersIn = ({ columns }: Table, rows: string[][], column: number): number[] =>
  rows.flatMap((cells) => parseNumber(cells[column] ?? "", columns[column]?.decimalMark) ?? []);

function markTimeRoles(table: Table, options: ReadOptions): void {
  const { columns: names = {} } = options;
  const key = keyColumns(table, options, true);
  const item = findColumn(table, "item", names.item);
  const time = findColumn(table, "time", names.time);
  const order = findColumn(table, "order", names.order);
  if (time === ABSENT) return;
  const byStudent = Map.groupBy(table.sample ?? [], (cells) => JSON.stringify([key.studentOf(cells), cells[key.test]]));
  const students = Array.from(byStudent.values(), (rows) =>
    rows.map((cells): SampledRow => {
      const parsed = parseTime(cells[time] ?? "", table.columns[time]);
      const seconds = typeof parsed === "object" ? parsed.seconds || parsed.monthFirst : parsed;
      return { item: cells[item], attempt: cells[key.attempt], order: cells[order], time: seconds ?? Number.NaN };
    }),
  );
  if (students.flat().some((row) => isCalendarTime(row.time))) table.columns[time].role = "date";
  else if (isClock(students) || table.sample?.every((cells) => TIME_OF_DAY.test(cells[time])))
    table.columns[time].role = "clock";
  if (key.attempt !== ABSENT && !names.attempt && countsTries(students)) table.columns[key.attempt].role = "tries";
}

const neighbours = <T>(list: T[]): [T, T][] => list.slice(1).map((next, index) => [list[index], next]);

function isClock(students: SampledRow[][]): boolean {
  const attempts = students.flatMap((rows) => [...Map.groupBy(rows, ({ attempt }) => attempt).values()]);
  const steps = attempts
    .flatMap((rows) => neighbours(rows).map(([a, b]) => Math.sign(b.time - a.time)))
    .filter(Boolean);
  const needed = Math.max(MIN_CLOCK_STEPS, MIN_CLOCK_STEPS_PER_STUDENT * (attempts.length - 1));
  return steps.length >= needed && steps.every((step) => step === steps[0]);
}

/**
 * Sittings follow one another, so their numbers never fall as time goes on. A count of the tries at one item starts again
 * at the next, but never falls on one item, and shares one series of running numbers.
 */
function countsTries(students: SampledRow[][]): boolean {
  let retried = 0;
  let restarted = 0;
  for (const rows of students) {
    const timed = rows.filter(({ time }) => !Number.isNaN(time));
    const numbers = new Set(timed.map(({ attempt }) => parseNumber(attempt ?? "")));
    if (numbers.size < 2 || numbers.has(undefined)) continue;
    retried++;
    // A clock that starts with each sitting cannot order one against another.
    const inOrder = isCalendarTime(timed[0].time) ? timed.toSorted((a, b) => a.time - b.time) : timed;
    const falls = ([a, b]: [SampledRow, SampledRow]): boolean => Number(b.attempt) < Number(a.attempt);
    const orders = timed.flatMap(({ order }) => order || []);
    const fallsOnAnItem = Map.groupBy(inOrder, ({ item }) => item)
      .values()
      .some((own) => neighbours(own).some(falls));
    if (fallsOnAnItem || new Set(orders).size < orders.length) continue;
    const steps = neighbours(inOrder);
    const restarts = steps.some((step) => falls(step) && step[1].time > step[0].time);
    if (restarts && steps.every(([a, b]) => b.time >= a.time)) restarted++;
  }
  return restarted > 0 && 3 * restarted >= retried;
}
