/**
 * A test's or a bank's attempts as the CSV files that `workings train` reads. Pages are made on request and never stored,
 * so an erasure has no export to chase. Joined end to end they make one file: only the first has the header.
 */
import pLimit from "p-limit";
import type { LabelledAttempt } from "../../core/attempt.ts";
import { covariatesCsv, logsCsv, outcomesCsv } from "../../formats/logs/write.ts";
import type { ExportTable } from "../../protocol/exports.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import { HttpError } from "../http/http-error.ts";
import { tableOf } from "./bank-table.ts";
import { COLUMN_KINDS, type Columns, MEASURES, readColumns } from "./columns.ts";
import { type ExportPage, type ExportQuery, type ExportSource, openExport, pageOfLines } from "./export-pages.ts";
import type { Tenant } from "./tenant.ts";

interface Layout {
  columns: Columns;
  /** Whether outcomes have a row for each answer, and not a column for each item. */
  isLong: boolean;
}

/** A line of CSV, in which a quoted cell may hold line breaks. */
const CSV_LINE = /[^"\n]*(?:"[^"]*"[^"\n]*)*\n/g;
/** Keeps a line of JSON within a page, however long the events' names are. */
const EVENTS_PER_LINE = 200;

/** A cursor is the place in the attempts, then how many columns of each kind the first page had, then `Layout.isLong`. */
export async function tablePage(tenant: Tenant, table: ExportTable, query: ExportQuery): Promise<ExportPage> {
  const [place, ...fixed] = query.cursor?.split("_") ?? [];
  const source = await openExport(tenant, query);
  const isBank = query.bank !== undefined;
  const now = isBank ? await bankLayout(source, table) : await testLayout(source, table);
  const { columns, isLong } = place ? asOnFirstPage(now, fixed.map(Number), isBank) : now;
  // The writers give a column to whatever any attempt has, so one made-up attempt that has everything fixes the header.
  const template = {
    ...templateOf(isLong ? { ...columns, marks: [], choices: [] } : columns),
    ...(isBank && { test: "" }),
  };
  const write = {
    // Events are numbered, or a reader would take two like events in one millisecond for a repeated row.
    logs: (attempts: LabelledAttempt[]) => logsCsv(attempts, true),
    outcomes: (attempts: LabelledAttempt[]) => outcomesCsv(attempts, isLong),
    covariates: covariatesCsv,
  }[table];
  const [header] = write([template]);
  const linesOf = ({ attempt }: { attempt: LabelledAttempt }): string[] => {
    const { marks, choices, versions } = attempt;
    const [, , rows] = write([
      template,
      { ...withinColumns(attempt, template), ...(isLong && { marks, choices, versions }) },
    ]);
    return rows.match(CSV_LINE) ?? [];
  };
  const { text, next } = await pageOfLines(source, place, linesOf, place ? "" : header);
  return { text, next: next && [next, ...COLUMN_KINDS.map((kind) => columns[kind].length), +isLong].join("_") };
}

/** Lines of JSON: an attempt without its events, and then lists of those. */
export async function attemptsPage(tenant: Tenant, query: ExportQuery): Promise<ExportPage> {
  return pageOfLines(await openExport(tenant, query), query.cursor, ({ attempt, record: { startedAt, cohort } }) => {
    const lines: unknown[] = [{ ...attempt, startedAt, cohort, events: [] }];
    for (let first = 0; first < attempt.events.length; first += EVENTS_PER_LINE)
      lines.push(attempt.events.slice(first, first + EVENTS_PER_LINE));
    return lines.map((line) => `${JSON.stringify(line)}\n`);
  });
}

async function testLayout({ tenant, tests, bank }: ExportSource, table: ExportTable): Promise<Layout> {
  const { overflowed, ...columns } = await readColumns(tenant, tests[0]);
  if (table === "covariates" && overflowed.includes(table))
    throw new HttpError(
      "too-large",
      "This test has more covariates than a table can hold. Export its attempts as JSON.",
    );
  const hasVersions = columns.measures.includes("versions") || tableOf(bank.record).hasVersions;
  const isWide = [columns.marks, columns.choices].every(({ length }) => length <= LIMITS.columnsPerTest);
  return { columns, isLong: hasVersions || !isWide || overflowed.some((kind) => kind !== "covariates") };
}

async function bankLayout(source: ExportSource, table: ExportTable): Promise<Layout> {
  const columns: Columns = { marks: [], choices: [], covariates: [], measures: [...MEASURES] };
  if (table !== "covariates") return { columns, isLong: true };
  const layouts = await pLimit(CALLS_AT_ONCE).map(source.tests, (test) =>
    testLayout({ ...source, tests: [test] }, table),
  );
  const covariates = [...new Set(layouts.flatMap(({ columns }) => columns.covariates))];
  const measures = layouts.some(({ columns }) => columns.measures.includes("timeAllowance")) ? ["timeAllowance"] : [];
  return { columns: { ...columns, covariates, measures }, isLong: true };
}

/** One test's lists only grow at their ends, so they can be cut back. Those of several together cannot. */
function asOnFirstPage({ columns }: Layout, fixed: number[], isBank: boolean): Layout {
  if (isBank && COLUMN_KINDS.some((kind, index) => columns[kind].length !== fixed[index]))
    throw new HttpError("conflict", "A new covariate was recorded during this export. Start it again.");
  const cut = COLUMN_KINDS.map((kind, index) => [kind, columns[kind].slice(0, fixed[index])]);
  return { columns: Object.fromEntries(cut), isLong: fixed.at(-1) === 1 };
}

function templateOf({ marks, choices, covariates, measures }: Columns): LabelledAttempt {
  const each = <T>(names: string[], value: T): Record<string, T> =>
    Object.fromEntries(names.map((name) => [name, value]));
  const samples = { group: "1", items: ["1"], versions: undefined };
  return {
    student: "",
    attempt: "",
    events: [{ item: "", action: "", time: 0, itemType: "", block: "" }],
    marks: each(marks, 1),
    choices: each(choices, "1"),
    covariates: each(covariates, 1),
    ...within({ ...each(measures, 1), ...samples }, each(measures, 1)),
  } as LabelledAttempt;
}

const within = <T extends object>(values: T, wanted: object = {}): T =>
  Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(wanted, name))) as T;

/** Leaves out any value whose column came into use after the first page. */
function withinColumns(attempt: LabelledAttempt, template: LabelledAttempt): LabelledAttempt {
  return {
    ...within(attempt, template),
    marks: within(attempt.marks ?? {}, template.marks),
    choices: within(attempt.choices ?? {}, template.choices),
    covariates: within(attempt.covariates ?? {}, template.covariates),
    versions: undefined,
  };
}
