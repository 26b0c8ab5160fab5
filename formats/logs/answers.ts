/** A log with a row for each answer, and no action column. Each row becomes a visit to its item, and a mark. */
import type { LabelledAttempt } from "../../core/attempt.ts";
import { matchesKey, normaliseKey, normaliseOption } from "../../core/cohort/options.ts";
import { ANSWER, chooseActions, SKIP } from "../standards/actions.ts";
import { layOutVisits } from "../standards/visits.ts";
import { isMissing, parseNumber } from "../table/numbers.ts";
import { normaliseColumnName, type TableHead } from "../table/table.ts";
import type { LoggedAnswer, LoggedEvent } from "./attempt-index.ts";
import { ANSWER_NAMES, withoutUnit } from "./column-names.ts";
import { ABSENT, cellFault, findColumn, firstFound, namedColumn } from "./columns.ts";
import type { ReadDiagnostics, RowFault } from "./diagnostics.ts";
import { markParser } from "./fields.ts";
import { bankLookUp, type ItemMaxima, stateMaximum } from "./items.ts";
import type { ReadOptions } from "./options.ts";
import { resolveDayMonthOrder } from "./order.ts";
import { NOT_A_TIME, parseTime, secondsPerUnit } from "./times.ts";

/** The index of each column, or `ABSENT`. */
export type AnswerColumns = Record<"mark" | "option" | "key" | "max" | "duration" | "start" | "time", number>;

/** Undefined where the table has neither marks, options nor durations. */
export function answerColumns(head: TableHead, { columns: names = {} }: ReadOptions): AnswerColumns | undefined {
  const usual = (role: keyof typeof ANSWER_NAMES, spell = normaliseColumnName): number =>
    firstFound(...ANSWER_NAMES[role].map((name) => head.columns.findIndex((column) => spell(column.name) === name)));
  const chosen = (name: string | undefined, otherwise: number): number =>
    name === undefined ? otherwise : namedColumn(head, "item", name);
  const score = firstFound(findColumn(head, "score", names.scores?.[0]), findColumn(head, "score"));
  const responses = [usual("option"), usual("response")].filter((column) => column !== score);
  const option = chosen(names.option, firstFound(...responses));
  // `correct` holds either whether the answer was right, or the right answer.
  const { isText, role: scoreRole, name: scoreName = "" } = head.columns[score] ?? {};
  const holdsKey = option !== ABSENT && (isText || scoreRole === "key") && /^correct$/i.test(scoreName);
  const start = usual("start", withoutUnit);
  let time = namedColumn(head, "time", names.time);
  let duration = chosen(names.duration, usual("duration", withoutUnit));
  if (time === ABSENT) time = head.columns.findIndex(({ name }) => /^(time)?$/.test(withoutUnit(name)) && name !== "");
  const { role, maybeSerialDates, name = "" } = head.columns[time] ?? {};
  const isClock = role !== undefined || maybeSerialDates || /stamp/i.test(name);
  if (duration === ABSENT && !isClock) duration = time;
  if (time === duration || time === ABSENT) time = usual("end", withoutUnit);
  if (score === ABSENT && option === ABSENT && usual("duration", withoutUnit) === ABSENT && !names.duration) {
    return undefined;
  }
  const key = holdsKey ? score : usual("key");
  return { mark: holdsKey ? ABSENT : score, option, key, max: usual("max"), duration, start, time };
}

/** In a column that may hold typed answers, only what looks like an option's label is kept. */
const OPTION_LABEL = /^(\p{L}|\d|true|false|(choice|option|opt)[_-]?\w{1,2})$/iu;

/** Gives a function that adds a row's mark, option and duration to its event. */
export function answerReader(
  head: TableHead,
  columns: AnswerColumns,
  options: ReadOptions,
  maxima: ItemMaxima,
  diagnostics: ReadDiagnostics,
): (event: LoggedEvent, cells: string[]) => LoggedAnswer | { fault: RowFault } {
  const parseMark = markParser(options.missingCodes ?? []);
  const inBank = bankLookUp(options.bank);
  const heading = normaliseColumnName(head.columns[columns.option]?.name ?? "");
  const mayBeTyped = !options.columns?.option && ANSWER_NAMES.response.includes(heading);
  const { timeUnit } = options;
  // Days are a spreadsheet's dates, and never how long an answer took.
  const durationUnit = secondsPerUnit(head, columns.duration, timeUnit === "days" ? undefined : timeUnit);
  const startUnit = secondsPerUnit(head, columns.start, timeUnit);
  const filled = (cells: string[], column: number): boolean => column !== ABSENT && !isMissing(cells[column]);
  const file = head.name;

  return (event, cells) => {
    const answer: LoggedAnswer = { ...event, actions: [] };
    if (filled(cells, columns.duration)) {
      const seconds = parseTime(cells[columns.duration], head.columns[columns.duration], durationUnit);
      if (typeof seconds !== "number") return { fault: cellFault(head, cells, columns.duration, NOT_A_DURATION) };
      // Platforms write -1 or the like for a time that they did not record.
      if (seconds >= 0) answer.duration = seconds;
    }
    if (filled(cells, columns.start)) {
      const start = parseTime(cells[columns.start], head.columns[columns.start], startUnit);
      if (start === undefined) return { fault: cellFault(head, cells, columns.start, NOT_A_TIME) };
      applyStart(answer, typeof start === "number" ? { seconds: start } : start);
    }
    const max = filled(cells, columns.max) ? parseNumber(cells[columns.max], head.columns[columns.max].decimalMark) : 0;
    stateMaximum(maxima, event.item, max);
    const option = filled(cells, columns.option) ? normaliseOption(cells[columns.option]) : undefined;
    if (filled(cells, columns.mark)) {
      const text = cells[columns.mark];
      const { decimalMark } = head.columns[columns.mark];
      const number = parseNumber(text, decimalMark) ?? 0;
      // A whole number below 0 is as often a code for no mark.
      const isPenalty = number < 0 && !Number.isInteger(number);
      const mark = isPenalty ? 0 : parseMark(text, decimalMark);
      if (typeof mark === "object") return { fault: { ...cellFault(head, cells, columns.mark, ""), ...mark } };
      if (isPenalty) diagnostics.tally("negative-marks", { file });
      if (mark === undefined) diagnostics.tally("missing-code-scores", { file });
      else answer.mark = Number(mark);
    } else if (columns.mark === ABSENT && columns.option !== ABSENT) {
      const known = inBank(event.item);
      const key = known?.key ?? (filled(cells, columns.key) ? normaliseKey(cells[columns.key]) : undefined);
      const wasGiven = option !== undefined || cells[columns.option] === "" || Boolean(answer.duration);
      if (key !== undefined && wasGiven)
        answer.mark = option && matchesKey(option, key) ? (known?.max ?? (max || 1)) : 0;
    }
    if (option !== undefined) {
      const parts = option.split("+");
      answer.actions = mayBeTyped && !parts.every((part) => OPTION_LABEL.test(part)) ? [ANSWER] : chooseActions(parts);
    } else if (answer.mark || answer.duration || answer.time !== undefined) {
      // The action must not give the mark away, so only an empty option is a skip.
      answer.actions = [columns.option !== ABSENT && !answer.mark ? SKIP : ANSWER];
    }
    return answer;
  };
}

const NOT_A_DURATION = "is not a length of time";

/** A start and either an end or a duration give the other. */
function applyStart(answer: LoggedAnswer, start: { seconds: number; monthFirst?: number }): void {
  if (answer.time === undefined) {
    answer.time = start.seconds + (answer.duration ?? 0);
    if (start.monthFirst !== undefined) answer.monthFirst = start.monthFirst + (answer.duration ?? 0);
    return;
  }
  const spans = [answer.time - start.seconds, (answer.monthFirst ?? Number.NaN) - (start.monthFirst ?? Number.NaN)];
  const possible = spans.filter((seconds) => seconds >= 0);
  if (possible.length > 0) answer.duration = Math.min(...possible);
}

/** Gives an attempt the events of its answers, and each item's latest mark. */
export function addAnswers(attempt: LabelledAttempt, logged: LoggedAnswer[], diagnostics: ReadDiagnostics): void {
  resolveDayMonthOrder(logged);
  for (const field of ["order", "time"] as const) {
    if (logged.every((answer) => answer[field] !== undefined))
      logged.sort((a, b) => Number(a[field]) - Number(b[field]));
  }
  const hasRetries = new Set(logged.map(({ item }) => item)).size < logged.length;
  const answers = hasRetries ? [...new Map(logged.map((answer) => [JSON.stringify(answer), answer])).values()] : logged;
  diagnostics.tally("duplicate-answers", {}, logged.length - answers.length);
  const marks = answers.flatMap(({ item, mark }) => (mark === undefined ? [] : [[item, mark] as const]));
  if (marks.length > 0) attempt.marks = { ...attempt.marks, ...Object.fromEntries(marks) };
  // Marks alone say nothing of how the student worked.
  const showsWork = ({ actions, time, duration }: LoggedAnswer): boolean =>
    (time ?? duration) !== undefined || actions.some((action) => action !== ANSWER);
  if (!answers.some(showsWork)) return;
  const events = layOutVisits(answers.filter(({ actions }) => actions.length > 0));
  if (answers.some(({ block }) => block !== undefined)) {
    const blocks = new Map(answers.map(({ item, block }) => [item, block]));
    for (const event of events) event.block = blocks.get(event.item);
  }
  attempt.events = attempt.events.concat(events);
}
