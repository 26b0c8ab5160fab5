/** Hands each file to its reader. The readers of marks sheets and of standards are loaded only when needed. */
import { InputError } from "../../core/errors.ts";
import type { Message } from "../../core/messages/index.ts";
import { isStandardsPath } from "../standards/paths.ts";
import { type FileInput, nameOf } from "../table/source.ts";
import type { Table } from "../table/table.ts";
import { type OpenInputs, type ParsedAttempts, parsedAttempts } from "./assemble.ts";
import { markColumnRoles } from "./column-roles.ts";
import { openStudentTable } from "./columns.ts";
import type { ReadDiagnostics } from "./diagnostics.ts";
import type { ReadOptions } from "./options.ts";

export interface InputFiles {
  /** Tables of events, or paths of xAPI, Caliper or QTI files or folders. */
  logs?: FileInput | FileInput[];
  /** Several are those of several exports, or hold different students or columns. */
  outcomes?: FileInput | FileInput[];
  covariates?: FileInput | FileInput[];
  /**
   * A marks sheet, or several that are the papers, tiers or classes of one exam; or the path of xAPI, Caliper or QTI
   * results; or the attempts of a sheet that is already read.
   */
  marks?: FileInput | FileInput[] | ParsedAttempts;
  folds?: FileInput;
  /** An outside measure to judge ability by, which is never trained on: `student`, `ability` and, if wanted, `group`. */
  criterion?: FileInput;
}

const MAX_CELL_NOTES = 20;

const hasValue = (value: unknown): boolean =>
  typeof value === "object" && value !== null ? Object.values(value).some(hasValue) : value !== undefined;

export async function withOpenInputs<T>(
  files: InputFiles,
  options: ReadOptions,
  diagnostics: ReadDiagnostics,
  use: (inputs: OpenInputs) => Promise<T>,
): Promise<T> {
  // The check takes a while to load, and most runs set no option.
  if (hasValue(options)) (await import("./option-types.ts")).checkReadOptions(options);
  const [logFiles, outcomeFiles, covariateFiles] = [files.logs, files.outcomes, files.covariates].map((given) => [
    ...new Set([given ?? []].flat()),
  ]);
  if (logFiles.length + outcomeFiles.length + covariateFiles.length === 0 && !files.marks) {
    throw new InputError({ code: "nothing-to-read", values: {} });
  }
  for (const [role, answers] of Object.entries({ outcomes: outcomeFiles, criterion: [files.criterion] })) {
    const both = covariateFiles.find((file) => answers.includes(file));
    if (both) throw new InputError(`${nameOf(both)} is both ${role} and covariates, so a model would see its answers.`);
  }
  if (files.criterion && outcomeFiles.includes(files.criterion)) {
    throw new InputError(`${nameOf(files.criterion)} is both outcomes and criterion, so it would be trained on.`);
  }
  const opened: Table[] = [];
  const open = async (file: FileInput): Promise<Table> => {
    opened.push(await openStudentTable(file, options));
    return opened[opened.length - 1];
  };
  const openLog = async (file: FileInput): Promise<Table> => {
    const table = await open(file);
    markColumnRoles(table, options);
    // A file's sample is needed no longer, and there may be thousands of files.
    table.sample = undefined;
    return table;
  };
  try {
    const logs: OpenInputs["logs"] = [];
    for (const file of logFiles) logs.push((await readIfStandard(file, options, diagnostics)) ?? (await openLog(file)));
    return await use({
      logs,
      marks: files.marks ? await readMarksFile(files.marks, options, diagnostics) : undefined,
      outcomes: await Array.fromAsync(outcomeFiles, open),
      covariates: await Array.fromAsync(covariateFiles, open),
      folds: files.folds ? await open(files.folds) : undefined,
      criterion: files.criterion ? await open(files.criterion) : undefined,
    });
  } finally {
    await Promise.all(opened.map((table) => table.close?.()));
  }
}

async function readIfStandard(
  file: FileInput,
  options: ReadOptions,
  diagnostics: ReadDiagnostics,
): Promise<ParsedAttempts | undefined> {
  if (typeof file !== "string" || !(await isStandardsPath(file))) return undefined;
  const { readStandards } = await import("../standards/files.ts");
  const { attempts, items, messages } = await readStandards(file, options);
  diagnostics.note(...messages);
  return { ...parsedAttempts(file, attempts), items };
}

async function readMarksFile(
  given: FileInput | FileInput[] | ParsedAttempts,
  options: ReadOptions,
  diagnostics: ReadDiagnostics,
): Promise<ParsedAttempts> {
  if (typeof given === "object" && "attempts" in given) return given;
  const files = [...new Set([given].flat())];
  const standard = files.length === 1 && (await readIfStandard(files[0], options, diagnostics));
  if (standard) return standard;
  const [{ readMarks }, { sheetAttempts, sheetItems }] = await Promise.all([
    import("../marks/read.ts"),
    import("../../core/cohort/sheet.ts"),
  ]);
  const name = files.map(nameOf).join(", ");
  const { bank, columns, encoding } = options;
  const sheet = await readMarks(files, { bank, groupColumn: columns?.group, ...options.sheet, encoding });
  const located = ({ code, values, students }: Message, cell?: string): Message => ({
    code: "in-marks-file",
    values: { file: name, cell, message: { code, values } },
    ...(students && { students }),
  });
  for (const message of sheet.messages) diagnostics.note(located(message));
  for (const issue of sheet.issues.slice(0, MAX_CELL_NOTES)) diagnostics.note(located(issue, issue.cell));
  diagnostics.tally("sheet-issues", { file: name }, sheet.issues.length);
  const items = sheetItems(sheet).map((item, column) => ({ ...item, topic: sheet.questions[column].topic }));
  // Where the user names a group column that the sheet lacks, its classes must not stand in for it.
  const tables = sheet.layout?.sheets.flatMap((one) => one.tables ?? []) ?? [];
  const headings = tables.flatMap((table) => table.columns.map(({ heading }) => heading?.toLowerCase()));
  const keepsGroups = columns?.group === undefined || headings.includes(columns.group.toLowerCase());
  const attempts = {
    *[Symbol.iterator]() {
      for (const student of sheet.students) {
        yield* sheetAttempts({ ...sheet, students: [keepsGroups ? student : { ...student, group: undefined }] });
      }
    },
  };
  return { name, attempts, count: sheet.students.length, keyParts: [], items };
}
