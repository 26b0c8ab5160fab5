/** Files can be read without fault and still leave nothing worth scoring. A sample of their attempts shows it. */
import { greatest, rollups, sum } from "d3-array";
import { type Attempt, hasLog } from "../core/attempt.ts";
import { workedItems } from "../core/attempt-scope.ts";
import type { RowTallyCode, Tally } from "../core/messages/files.ts";
import type { Message } from "../core/messages/index.ts";
import type { ReadDiagnostics } from "../formats/logs/diagnostics.ts";
import { noAttemptsError } from "../formats/logs/read.ts";
import type { PlannedSource } from "./records.ts";

export interface InputSample {
  sources: readonly PlannedSource[];
  attempts: readonly Attempt[];
  diagnostics: ReadDiagnostics;
  /** The model's items. */
  known: readonly string[];
  /** Those of them that have changed. */
  changed: readonly string[];
}

/** Two tests often share an id or two, such as `Q1` or `intro`. */
const CHANCE_OVERLAP = 0.2;
/** Items are edited or leaked a few at a time. Another test that numbers its items alike differs on nearly all. */
const NEARLY_ALL = 0.75;
const ITEMS_QUOTED = 3;
/** A sample of a large input may by chance hold a few students from each file, and none who is in both. */
const ENOUGH_UNJOINED = 10;

/** Undefined where the input is worth scoring. It quotes no cell, since a column taken for items may hold students' ids. */
export const whyUseless = (sample: InputSample): Message | undefined =>
  whyUnread(sample) ?? whyAnotherTest(sample) ?? whyUnjoined(sample);

function whyUnread({ sources, attempts, diagnostics }: InputSample): Message | undefined {
  const logs = new Set(sources.filter(({ role }) => role === "logs").map(({ name }) => name));
  const rejected = diagnostics.rejected.filter(({ file }) => logs.size === 0 || logs.has(file));
  const tallied = (counted: RowTallyCode): number =>
    sum(diagnostics.messages, ({ code, values }) => (code === counted ? (values as Tally).count : 0));
  // A table of marks counts only the rows that it used.
  const rowsRead = logs.size > 0 ? tallied("rows-read") : tallied("rows-used") + rejected.length;
  const hasEvents = attempts.some(hasLog);
  const commonest = greatest(
    rollups(
      rejected,
      (rows) => rows.length,
      (row) => row.reason,
    ),
    ([, count]) => count,
  );
  if (commonest && (2 * rejected.length > rowsRead || (logs.size > 0 && !hasEvents)))
    return { code: "job-rows-unreadable", values: { problem: commonest[0] } };
  if (attempts.length === 0 && rowsRead > 0) return noAttemptsError(diagnostics).reason;
  const hasOnlyTables = sources.every(({ role, head }) => role !== "logs" || head);
  if (attempts.length === 0 || (logs.size > 0 && hasOnlyTables && !hasEvents))
    return { code: "job-no-rows", values: { ofLogs: logs.size > 0 } };
  return undefined;
}

function whyAnotherTest({ attempts, known, changed }: InputSample): Message | undefined {
  // Marks that fit the model must not hide a log that does not.
  const logged = attempts.filter(hasLog).map(({ student, events }) => ({ student, events }));
  const worked = new Set((logged.length > 0 ? logged : attempts).flatMap((attempt) => [...workedItems(attempt)]));
  const shared = known.filter((id) => worked.has(id));
  const values = { shared: shared.length, of: worked.size, examples: known.slice(0, ITEMS_QUOTED) };
  if (shared.length < CHANCE_OVERLAP * worked.size && shared.length < known.length / 2)
    return { code: "job-other-items", values };
  const differing = shared.filter((id) => changed.includes(id)).length;
  return differing > 0 && differing >= NEARLY_ALL * shared.length
    ? { code: "job-items-differ", values: { differing, of: shared.length } }
    : undefined;
}

/** A file that spells its ids another way would give each student two estimates, each from half of their work. */
function whyUnjoined({ attempts }: InputSample): Message | undefined {
  const logged = attempts.filter(hasLog);
  const part = (["marks", "covariates"] as const).find(
    (name) =>
      logged.length >= ENOUGH_UNJOINED &&
      logged.every((attempt) => attempt[name] === undefined) &&
      attempts.filter((attempt) => attempt[name] !== undefined).length >= ENOUGH_UNJOINED,
  );
  return part && { code: "job-ids-unmatched", values: { part } };
}
