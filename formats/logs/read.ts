import type { LabelledAttempt } from "../../core/attempt.ts";
import type { BankItem } from "../../core/bank/item.ts";
import { InputError } from "../../core/errors.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import { IDS_MUST_MATCH } from "../../core/messages/files.ts";
import type { Message } from "../../core/messages/index.ts";
import { quoted } from "../table/rows.ts";
import type { FileInput } from "../table/source.ts";
import { assembleAttempts, hasOutcome } from "./assemble.ts";
import { ReadDiagnostics } from "./diagnostics.ts";
import { checkNamedLabels } from "./fields.ts";
import { agreedMaxima, describeItems, type ItemMaxima, speltAsIn } from "./items.ts";
import { type InputFiles, withOpenInputs } from "./open.ts";
import type { ReadOptions } from "./options.ts";

export interface ReadResult {
  /** In the order that the files first name them. */
  attempts: LabelledAttempt[];
  /**
   * For `train` and `evaluate`: each marked item's maximum and, where known, its topic, family and number of options.
   * `maxInferred` marks a maximum that is only the highest mark seen. Absent where no file describes any item.
   */
  items?: MatrixItem[];
  /** Every row of the bank, marked or not, where one was given. Its ids are spelt as the attempts spell them. */
  bank?: BankItem[];
  /** What was read, joined and left out, and why. */
  notes: string[];
  /** The notes as data, in the same order. */
  messages: Message[];
}

/**
 * Reads logs, outcomes, covariates, marks, folds and a criterion, and joins them by student.
 *
 * @param files Paths, or `{ name, content }` with bytes or a stream. Any may be left out, but not all. `bank` is a
 * table of items, as `readBank` reads it.
 * @param options Needed only where the files are unusual. By default columns are found by their usual names, text is
 * UTF-8, times that are plain numbers are seconds, and every test is kept.
 * @returns The attempts, and notes on what was read and left out.
 * @throws InputError for a row that cannot be read, with its file, line and cause; for a missing column; and where a
 * file matches nobody in the logs.
 * @example
 * const { attempts, notes } = await readAttempts({ logs: "logs.csv.gz", outcomes: "outcomes.csv" });
 */
export async function readAttempts(
  files: InputFiles & { bank?: FileInput },
  given: ReadOptions = {},
): Promise<ReadResult> {
  const options = await withBank(given, files.bank);
  const { bank, columns = {} } = options;
  const diagnostics = new ReadDiagnostics();
  return withOpenInputs(files, options, diagnostics, async (inputs) => {
    const { marks, outcomes = [], covariates = [], folds, criterion } = inputs;
    const hasSheetGroups =
      columns.group && Iterator.from(marks?.attempts ?? []).some(({ group }) => group !== undefined);
    const labelFiles = [outcomes, covariates, criterion ?? []].flat();
    checkNamedLabels(labelFiles, hasSheetGroups ? { ...columns, group: undefined } : columns);
    const maxima: ItemMaxima = new Map();
    const attempts = await assembleAttempts(inputs, options, diagnostics, maxima);
    if (attempts.length === 0) throw noAttemptsError(diagnostics);
    checkJoin(
      attempts,
      outcomes,
      (one) => hasOutcome(one) || (one.items ?? one.versions ?? one.timeLimit ?? one.finished) !== undefined,
    );
    checkJoin(attempts, marks ? [marks] : [], (one) => one.marks !== undefined);
    checkJoin(attempts, covariates, (one) => (one.covariates ?? one.timeAllowance ?? one.group) !== undefined);
    checkJoin(attempts, folds ? [folds] : [], ({ fold }) => fold !== undefined);
    if (criterion && attempts.every((one) => one.criterion === undefined)) {
      throw new InputError(
        `${criterion.name}: no student of the other files, such as ${quoted(attempts[0].student)}, has a value here. ${IDS_MUST_MATCH}`,
      );
    }
    const items = describeItems(attempts, { sheet: marks?.items, logs: agreedMaxima(maxima, attempts), bank });
    return {
      attempts,
      items,
      bank: bank && speltAsIn(attempts, bank),
      notes: diagnostics.notes,
      messages: diagnostics.messages,
    };
  });
}

/** The bank goes into the options, which are JSON, so that every shard of a batch job has it whole. */
export async function withBank(options: ReadOptions, file?: FileInput): Promise<ReadOptions> {
  if (file === undefined) return options;
  const { readBank } = await import("../marks/bank.ts");
  return { ...options, bank: await readBank(file, options) };
}

export const noAttemptsError = (diagnostics: ReadDiagnostics): InputError =>
  new InputError({
    code: "no-attempts",
    values: { messages: diagnostics.messages.filter(({ students }) => !students) },
  });

/** A file that matches nobody in the logs nearly always spells its ids another way. */
function checkJoin(
  attempts: LabelledAttempt[],
  files: { name: string }[],
  joined: (attempt: LabelledAttempt) => boolean,
): void {
  const logged = attempts.filter(({ events }) => events.length > 0);
  if (files.length === 0 || logged.length === 0 || logged.some(joined)) return;
  const other = attempts.find(joined);
  const examples = { logged: quoted(logged[0].student), other: other && quoted(other.student) };
  throw new InputError({ code: "ids-unmatched", values: { files: files.map(({ name }) => name), ...examples } });
}
