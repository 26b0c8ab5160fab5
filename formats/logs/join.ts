/** Joins files that have a row for each student (outcomes, covariates, folds, marks) to the attempts. */
import { isDeepStrictEqual } from "node:util";
import type { LabelledAttempt } from "../../core/attempt.ts";
import type { RowTallyCode } from "../../core/messages/files.ts";
import { ownValue } from "../../core/own-value.ts";
import { SUMMARY_LABEL } from "../table/escapes.ts";
import { isMissing } from "../table/numbers.ts";
import type { Table, TableHead } from "../table/table.ts";
import type { AttemptIndex, AttemptKey } from "./attempt-index.ts";
import { ABSENT, type KeyColumns, optionalCell, repeatsHeader, shapeFault, unusedColumns } from "./columns.ts";
import type { ReadDiagnostics, RowFault } from "./diagnostics.ts";
import type { Field, FieldTarget, FieldValue } from "./fields.ts";

export type Assignment = [target: FieldTarget, value: FieldValue];

export interface JoinContext {
  file: string;
  attemptIndex: AttemptIndex;
  diagnostics: ReadDiagnostics;
  tests?: string[];
  /** Set where the file has an attempt column, so that an empty cell there names the attempt that has no name. */
  namesAttempts?: boolean;
  /** Set where the file's values replace any that differ. */
  overrides?: boolean;
  /** Whether a row that matches no attempt becomes one, with no events. */
  createsAttempt(assignments: Assignment[]): boolean;
}

/** These differ from one sitting to the next, so they cannot be shared among a student's retakes. */
const PER_ATTEMPT_PARTS = ["marks", "choices", "versions", "efficient", "inefficiency", "items", "finished"];

export async function joinTable(table: Table, key: KeyColumns, fields: Field[], context: JoinContext): Promise<void> {
  const { diagnostics, attemptIndex } = context;
  diagnostics.note(
    ...unusedColumns(table, [
      ...key.used,
      ...fields.flatMap(({ column, itemColumn = column }) => [column, itemColumn]),
    ]),
  );
  const rowContext = { ...context, namesAttempts: key.attempt !== ABSENT };
  for await (const rows of table.batches) {
    for (const row of rows) {
      const { cells, line } = row;
      const student = key.studentOf(cells);
      const rowKey = { student, attempt: optionalCell(cells, key.attempt), test: optionalCell(cells, key.test) };
      const isSummary =
        SUMMARY_LABEL.test(student) && cells[key.used[0]] === student && attemptIndex.matching(rowKey).length === 0;
      let fault: RowFault | undefined = shapeFault(row, table, 1);
      if (!fault && (student === "" || isSummary || repeatsHeader(cells, table))) {
        diagnostics.tally("rows-without-student", { file: table.name }, 1, line);
        continue;
      }
      const assignments = fault ?? assignmentsOf(cells, table, fields, diagnostics);
      fault = Array.isArray(assignments) ? joinRow(rowKey, assignments, rowContext, line) : assignments;
      if (fault) diagnostics.reject(table.name, line, fault, student);
    }
  }
}

function assignmentsOf(
  cells: string[],
  head: TableHead,
  fields: Field[],
  diagnostics: ReadDiagnostics,
): Assignment[] | RowFault {
  const assignments: Assignment[] = [];
  for (const { column, targetOf, parse } of fields) {
    const text = cells[column] ?? "";
    if (isMissing(text)) continue;
    const value = parse(text, head.columns[column].decimalMark);
    if (typeof value === "object" && "problem" in value) return { column: head.columns[column].name, text, ...value };
    const target = targetOf(cells);
    if (value !== undefined) assignments.push([target, typeof value === "object" ? value.value : value]);
    else if (target.part === "marks") diagnostics.tally("missing-code-scores", { file: head.name });
  }
  return assignments;
}

/** Sets all of the assignments, or none and says why. */
export function joinRow(
  key: AttemptKey,
  assignments: Assignment[],
  context: JoinContext,
  line?: number,
): string | undefined {
  const { file, attemptIndex, diagnostics, tests } = context;
  const tally = (code: RowTallyCode): undefined => void diagnostics.tally(code, { file }, 1, line);
  if (key.test && tests?.includes(key.test) === false) return tally("rows-of-other-tests");
  let attempts = attemptIndex.matching(key, context.namesAttempts);
  let usable = assignments;
  if (attempts.length === 0) {
    if (!context.createsAttempt(assignments)) return tally("rows-unmatched");
    attempts = [attemptIndex.attemptOf(key.student, key.attempt, key.test)];
  } else if (attempts.length > 1) {
    usable = assignments.filter(([{ part }]) => !PER_ATTEMPT_PARTS.includes(part));
    if (usable.length < assignments.length) {
      tally("results-of-unknown-attempt");
    }
  }
  for (const attempt of context.overrides ? [] : attempts) {
    const clash = usable.find(([target, value]) => differs(valueAt(attempt, target) ?? value, value))?.[0];
    if (clash) {
      const what = "name" in clash ? clash.name : clash.part;
      return `this student already has another value for ${what}; retakes need an attempt column in each file`;
    }
  }
  for (const attempt of attempts) for (const [target, value] of usable) setValue(attempt, target, value);
  diagnostics.tally("rows-used", { file });
  return undefined;
}

const differs = (a: FieldValue, b: FieldValue): boolean => a !== b && !isDeepStrictEqual(a, b);

const valueAt = (attempt: LabelledAttempt, target: FieldTarget): FieldValue | undefined =>
  "name" in target ? ownValue<FieldValue>(attempt[target.part], target.name) : attempt[target.part];

function setValue(attempt: LabelledAttempt, target: FieldTarget, value: FieldValue): void {
  const parts = attempt as unknown as Record<string, FieldValue | Record<string, FieldValue>>;
  if (!("name" in target)) {
    parts[target.part] = value;
    return;
  }
  const record: Record<string, FieldValue> = attempt[target.part] ?? {};
  // Plain assignment would take this name for the prototype.
  if (target.name === "__proto__") parts[target.part] = { ...record, [target.name]: value };
  else {
    record[target.name] = value;
    parts[target.part] = record;
  }
}
