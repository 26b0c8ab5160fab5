/** Open tables to attempts. Training, scoring and each shard of a batch job all come through here. */
import type { Attempt, LabelledAttempt } from "../../core/attempt.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import type { Table } from "../table/table.ts";
import { addAnswers } from "./answers.ts";
import { AttemptIndex } from "./attempt-index.ts";
import { ABSENT, keyColumns } from "./columns.ts";
import type { ReadDiagnostics, TalliedCode } from "./diagnostics.ts";
import { groupExports, mergeExports } from "./exports.ts";
import { type ItemMaxima, stateMaximum } from "./items.ts";
import { type JoinInputs, joinEvaluationFiles, joinParsedAttempts, joinStudentFiles } from "./join-files.ts";
import { addLogRows, type LogDestination } from "./log-rows.ts";
import { deriveEfficiency } from "./naep.ts";
import { isOecdKey, oecdItemIn } from "./oecd.ts";
import type { ReadOptions } from "./options.ts";
import { putInOrder } from "./order.ts";

/** Attempts that another reader made: from a marks sheet, xAPI, Caliper or QTI. */
export interface ParsedAttempts {
  name: string;
  /** Can be read more than once. A large sheet makes each as it is asked for. */
  attempts: Iterable<LabelledAttempt>;
  count: number;
  keyParts: KeyParts;
  items?: MatrixItem[];
}

/** The parts of an attempt's key that an input has besides the student. */
export type KeyParts = ("attempt" | "test")[];

const KEY_PARTS: KeyParts = ["attempt", "test"];

export function parsedAttempts(name: string, attempts: LabelledAttempt[]): ParsedAttempts {
  const keyParts = KEY_PARTS.filter((part) => attempts.some((attempt) => attempt[part] !== undefined));
  return { name, attempts, count: attempts.length, keyParts };
}

export interface OpenInputs {
  logs: (Table | ParsedAttempts)[];
  marks?: ParsedAttempts;
  outcomes?: Table[];
  covariates?: Table[];
  folds?: Table;
  criterion?: Table;
}

/** The parts that the attempts of these inputs may have, as the tops of the files tell. */
export function keyPartsOf(inputs: OpenInputs, options: ReadOptions): KeyParts {
  const { logs, marks, outcomes = [], covariates = [] } = inputs;
  const has = (part: KeyParts[number]): boolean =>
    [...logs, marks, ...outcomes, ...covariates].some((input, index) => {
      if (!input || "attempts" in input) return input?.keyParts.includes(part);
      return keyColumns(input, options, index < logs.length)[part] !== ABSENT;
    });
  return KEY_PARTS.filter((part) => has(part) || (part === "attempt" && groupExports(inputs).exports.length > 1));
}

/** @param maxima Takes what the logs say that each item is out of. */
export async function assembleAttempts(
  inputs: OpenInputs,
  options: ReadOptions,
  diagnostics: ReadDiagnostics,
  maxima: ItemMaxima = new Map(),
): Promise<LabelledAttempt[]> {
  const { marks } = inputs;
  const grouped = groupExports(inputs);
  const exports = grouped.exports.map((files) => ({ ...files, attemptIndex: new AttemptIndex() }));
  const logOptions = { ...options, item: options.item ?? onlyOecdItem(inputs) };
  for (const { logs, attemptIndex } of exports) await addLogs(logs, { attemptIndex, maxima, diagnostics }, logOptions);

  const items = options.modelItems ?? loggedItems(exports.flatMap(({ attemptIndex }) => attemptIndex.attempts));
  const joinerFor = (attemptIndex: AttemptIndex): JoinInputs => ({ inputs, items, options, attemptIndex, diagnostics });
  for (const { logs, attemptIndex, ...files } of exports) {
    const joiner = joinerFor(attemptIndex);
    for (const log of logs) if ("attempts" in log) joinParsedAttempts(log, joiner);
    await joinStudentFiles(files, joiner);
  }
  const attemptIndex = mergeExports(exports, diagnostics);
  for (const attempt of attemptIndex.attempts) {
    const { events, startTime } = putInOrder(attempt.events, diagnostics);
    attempt.events = events;
    if (startTime !== undefined) attempt.startTime = startTime;
  }

  const joiner = joinerFor(attemptIndex);
  if (marks) joinParsedAttempts(marks, joiner);
  await joinStudentFiles(grouped.shared, joiner);
  await joinEvaluationFiles(joiner);
  if (!options.modelItems) await labelFromBlockB(attemptIndex, diagnostics);
  if (options.timeLimit) for (const attempt of attemptIndex.attempts) attempt.timeLimit ??= options.timeLimit;
  countGaps(attemptIndex.attempts, inputs, diagnostics);
  return attemptIndex.attempts;
}

async function addLogs(logs: OpenInputs["logs"], destination: LogDestination, options: ReadOptions): Promise<void> {
  const { attemptIndex, maxima, diagnostics } = destination;
  for (const log of logs) {
    if ("attempts" in log) {
      addParsedEvents(log, attemptIndex, options);
      for (const { id, max } of log.items ?? []) stateMaximum(maxima, id, max);
    } else await addLogRows(log, destination, options);
  }
  for (const [attempt, answers] of attemptIndex.answers) {
    addAnswers(attempt, answers, diagnostics);
    attemptIndex.answers.delete(attempt);
  }
}

export const hasOutcome = ({ marks, ability, efficient }: LabelledAttempt): boolean =>
  (marks ?? ability ?? efficient) !== undefined;

function countGaps(attempts: LabelledAttempt[], inputs: OpenInputs, diagnostics: ReadDiagnostics): void {
  const count = (code: TalliedCode, lacks: (attempt: LabelledAttempt) => boolean): void =>
    diagnostics.tally(code, {}, attempts.filter(lacks).length);
  diagnostics.tally("attempts-read", {}, attempts.length);
  if (inputs.logs.length > 0) count("attempts-without-events", ({ events }) => events.length === 0);
  if (inputs.outcomes?.length || inputs.marks) count("attempts-without-outcomes", (attempt) => !hasOutcome(attempt));
  if (inputs.covariates?.length) count("attempts-without-covariates", ({ covariates }) => !covariates);
  if (inputs.criterion) count("attempts-without-criterion", ({ criterion }) => criterion === undefined);
  if (inputs.folds) count("attempts-without-fold", ({ fold }) => fold === undefined);
}

/** A lone OECD log whose file name does not give its item takes it from a score file that has one item. */
function onlyOecdItem({ logs, outcomes }: OpenInputs): string | undefined {
  const codes = outcomes?.[0]?.columns.filter(({ name }) => oecdItemIn(name) === name.toUpperCase()) ?? [];
  const [log] = logs;
  const isUnnamed = logs.length === 1 && "columns" in log && isOecdKey(log) && !oecdItemIn(log.name);
  return isUnnamed && codes.length === 1 ? codes[0].name : undefined;
}

function addParsedEvents({ attempts }: ParsedAttempts, attemptIndex: AttemptIndex, { tests }: ReadOptions): void {
  for (const { student, attempt, test, events } of attempts) {
    if (test && tests?.includes(test) === false) continue;
    const known = attemptIndex.attemptOf(student, attempt, test);
    known.events = known.events.concat(events);
  }
}

function loggedItems(attempts: readonly Attempt[]): string[] {
  const items = new Set<string>();
  for (const { events } of attempts) for (const { item } of events) items.add(item);
  return [...items];
}

/** A label that was given stands. Block B still tells why a student was not efficient. */
async function labelFromBlockB({ blockBEvents }: AttemptIndex, diagnostics: ReadDiagnostics): Promise<void> {
  if (blockBEvents.size === 0) return;
  const labels = await deriveEfficiency(
    Array.from(blockBEvents.values(), (rows) => putInOrder(rows, diagnostics).events),
  );
  for (const [index, attempt] of [...blockBEvents.keys()].entries()) {
    const { efficient, inefficiency } = labels[index];
    if (attempt.efficient === undefined) diagnostics.tally("labels-from-block-b", {});
    attempt.efficient ??= efficient;
    if (!attempt.efficient && inefficiency) attempt.inefficiency ??= inefficiency;
  }
}
