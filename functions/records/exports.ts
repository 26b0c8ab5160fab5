/**
 * A test's or a bank's attempts as the CSV files that `workings train` reads. Pages are made on request and never stored,
 * so an erasure has no export to chase. Joined end to end they make one file: only the first has the header.
 */
import type { LabelledAttempt } from "../../core/attempt.ts";
import { covariatesCsv, logsCsv, outcomesCsv } from "../../formats/logs/write.ts";
import type { ExportTable } from "../../protocol/exports.ts";
import { HttpError } from "../http/http-error.ts";
import { tableOf } from "./bank-table.ts";
import { COLUMN_KINDS, type Columns, MEASURES, readColumns } from "./columns.ts";
import { type ExportPage, type ExportQuery, type ExportSource, openExport, pageOfLines } from "./export-pages.ts";
import type { Tenant } from "./tenant.ts";

/** A line of CSV, in which a quoted cell may hold line breaks. */
const CSV_LINE = /[^"\n]*(?:"[^"]*"[^"\n]*)*\n/g;
/** Keeps a line of JSON within a page, however long the events' names are. */
const EVENTS_PER_LINE = 200;

/**
 * A cursor is the place in the attempts, then how many columns of each kind the first page had, then 1 where outcomes have
 * a row for each answer. They do for a bank, and where items have versions.
 */
export async function tablePage(tenant: Tenant, table: ExportTable, query: ExportQuery): Promise<ExportPage> {
  const [place, ...counts] = query.cursor?.split("_") ?? [];
  const source = await openExport(tenant, query);
  const isBank = query.bank !== undefined;
  const { overflowed, ...columns } = isBank ? await bankColumns(source) : await readColumns(tenant, source.tests[0]);
  const hasVersions = columns.measures.includes("versions") || tableOf(source.bank.record).hasVersions;
  const isLong = place ? counts.at(-1) === "1" : isBank || hasVersions;
  if (overflowed.some((kind) => (kind === "covariates" ? table === kind : table === "outcomes" && !isLong)))
    throw new HttpError(
      "too-large",
      `This test's statements name more columns than a table of ${table} can hold. Export them as xAPI statements.`,
    );
  // The lists of several tests together do not only grow at their end.
  if (
    place &&
    isBank &&
    table === "covariates" &&
    columns.covariates.length !== +counts[COLUMN_KINDS.indexOf("covariates")]
  )
    throw new HttpError("conflict", "A new covariate was recorded during this export. Start it again.");
  if (place) for (const [index, kind] of COLUMN_KINDS.entries()) columns[kind] = columns[kind].slice(0, +counts[index]);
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

async function bankColumns({ tenant, tests }: ExportSource): ReturnType<typeof readColumns> {
  const all = [];
  for (const test of tests) all.push(await readColumns(tenant, test));
  const covariates = [...new Set(all.flatMap(({ covariates }) => covariates))];
  const hasExtraTime = all.some(({ measures }) => measures.includes("timeAllowance"));
  const measures = [
    ...MEASURES.filter((measure) => measure !== "timeAllowance"),
    ...(hasExtraTime ? ["timeAllowance"] : []),
  ];
  return { marks: [], choices: [], covariates, measures, overflowed: all.flatMap(({ overflowed }) => overflowed) };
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
