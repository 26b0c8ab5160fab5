/** The options that every command with input files shares. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { hasLog, hasMarks } from "../core/attempt.ts";
import { InputError } from "../core/errors.ts";
import { type ReadOptions, SECONDS_PER_UNIT, type TimeUnit } from "../formats/logs/options.ts";
import type { ReadResult } from "../formats/logs/read.ts";
import type { MarksOptions } from "../formats/marks/read.ts";
import { each, positiveNumber } from "./arguments.ts";
import { note } from "./printing.ts";
import { wordForCli } from "./wording.ts";

export interface SheetFlags {
  blanks?: MarksOptions["blanks"];
  attempt?: MarksOptions["attempt"];
  sheet?: string[];
  encoding?: string;
}

export interface InputOptions extends SheetFlags {
  logs?: string[];
  outcomes?: string[];
  covariates?: string[];
  marks?: string[];
  folds?: string;
  criterion?: string;
  bank?: string;
  layout?: string;
  studentPerFile?: boolean;
  test?: string[];
  item?: string;
  timeUnit?: TimeUnit;
  timeLimit?: number;
  missingCode?: number[];
  studentColumn?: string[];
  attemptColumn?: string;
  testColumn?: string;
  itemColumn?: string;
  actionColumn?: string[];
  timeColumn?: string;
  optionColumn?: string;
  durationColumn?: string;
  orderColumn?: string;
  itemTypeColumn?: string;
  timeAllowanceColumn?: string;
  scoreColumn?: string[];
  abilityColumn?: string;
  efficientColumn?: string;
  groupColumn?: string;
}

/** Logs, covariates, marks and a bank are always offered; the other files where the command has a use for them. */
export function addInputOptions(command: Command, { outcomes = true, folds = false, criterion = false } = {}): Command {
  command
    .optionsGroup("Input:")
    .option("--logs <files...>", "events or answers: CSV (gzipped or not), or xAPI, Caliper or QTI files or folders")
    .option(
      "--marks <file>",
      "a marks sheet (CSV or xlsx; repeat for each paper), or xAPI, Caliper or QTI results",
      each,
    )
    .option("--covariates <file>", "a row for each student with your own numeric features; may be repeated", each)
    .option("--bank <file>", "a row for each item, with any of max, topic, family, key, options, version and retired");
  if (outcomes)
    command.option(
      "--outcomes <file>",
      "a row for each student with item scores, ability or efficient; repeat for each export",
      each,
    );
  if (folds) command.option("--folds <file>", "student,fold");
  if (criterion)
    command.option("--criterion <file>", "student,ability[,group]: an outside measure to judge by, never trained on");
  command
    .option("--test <names...>", "the tests to use, where the files hold several")
    .option("--item <name>", "the item of a log that has no item column")
    .option("--time-limit <minutes>", "the standard time allowed, where the files do not give it", positiveNumber)
    .option("--student-per-file", "each log is one student's, and is named after them")
    .addOption(
      new Option("--time-unit <unit>", "the unit of numeric times (default: seconds)").choices(
        Object.keys(SECONDS_PER_UNIT),
      ),
    );
  addSheetOptions(command)
    .option("--layout <file>", "how to read the marks sheet, as `workings marks --write-layout` writes it")
    .optionsGroup("Your own column names:")
    .option("--student-column <names>", "several, separated by commas, make one id", list)
    .option("--item-column <name>", "the item that an event is on")
    .option("--action-column <names>", "several, separated by commas, make one action", list)
    .option("--time-column <name>", "seconds, or a date and time")
    .option("--option-column <name>", "the option chosen, where each row is an answer")
    .option("--duration-column <name>", "how long it took, where each row is an answer")
    .option("--score-column <names>", "item scores (default: the columns named after logged items)", list)
    .option("--order-column <name>", "a running number that orders events")
    .option("--attempt-column <name>", "tells a student's retakes apart")
    .option("--test-column <name>", "tells tests apart")
    .option("--item-type-column <name>", "the kind of item, for pacing")
    .option("--time-allowance-column <name>", "extra time, as 1.25 or 25%");
  if (outcomes) {
    command
      .option("--missing-code <scores>", "scores that stand for no mark, such as 8,9", numbers)
      .option("--ability-column <name>", "an outside measure of ability, such as PV1CPRO")
      .option("--efficient-column <name>", "whether the student used their time well")
      .option("--group-column <name>", "a group to report figures and item bias by");
  }
  return command.optionsGroup("Options:");
}

export function addSheetOptions(command: Command): Command {
  const choice = (flags: string, description: string, ...choices: string[]): Option =>
    new Option(flags, description).choices(choices);
  return command
    .option("--sheet <name>", "a workbook's sheet to read; repeat for several", each)
    .addOption(choice("--blanks <meaning>", "what an empty cell of a marks sheet is", "zero", "missing"))
    .addOption(
      choice("--attempt <which>", "which counts where a marks sheet repeats a student", "first", "last", "best"),
    )
    .option("--encoding <name>", "the files' text encoding (default: utf-8)");
}

export function marksOptionsOf({ blanks, attempt, sheet, encoding }: SheetFlags): MarksOptions {
  return { blanks, attempt, sheets: sheet, encoding };
}

const list = (text: string): string[] => text.split(",").map((part) => part.trim());

function numbers(text: string): number[] {
  const values = list(text).map(Number.parseFloat);
  if (values.some(Number.isNaN)) throw new InvalidArgumentError("Give numbers, separated by commas.");
  return values;
}

export async function readLayoutFile(path: string): Promise<MarksOptions["layout"]> {
  const [{ parseLayout }, { readText }] = await Promise.all([
    import("../core/cohort/layout.ts"),
    import("../formats/table/source.ts"),
  ]);
  const text = (await Array.fromAsync(readText(path))).join("");
  try {
    return parseLayout(JSON.parse(text));
  } catch (error) {
    throw error instanceof SyntaxError ? new InputError(`${path}: this is not valid JSON. ${error.message}`) : error;
  }
}

/** Reads the bank and the layout, if there are any, since they travel with the options. */
export async function readOptionsOf(options: InputOptions): Promise<ReadOptions> {
  const { test: tests, item, timeUnit, timeLimit, encoding, studentPerFile, missingCode: missingCodes } = options;
  const columns = {
    student: options.studentColumn,
    attempt: options.attemptColumn,
    test: options.testColumn,
    item: options.itemColumn,
    action: options.actionColumn,
    time: options.timeColumn,
    option: options.optionColumn,
    duration: options.durationColumn,
    order: options.orderColumn,
    itemType: options.itemTypeColumn,
    timeAllowance: options.timeAllowanceColumn,
    scores: options.scoreColumn,
    ability: options.abilityColumn,
    efficient: options.efficientColumn,
    group: options.groupColumn,
  };
  const { withBank } = await import("../formats/logs/read.ts");
  const layout = options.layout === undefined ? undefined : await readLayoutFile(options.layout);
  const sheet = { ...marksOptionsOf(options), layout };
  return withBank(
    { columns, tests, item, timeUnit, timeLimit, encoding, studentPerFile, missingCodes, sheet },
    options.bank,
  );
}

/** Reads the files and prints what was read. Give `modelItems` when reading for a model that is already trained. */
export async function readInputs(options: InputOptions, modelItems?: string[]): Promise<ReadResult> {
  const { readAttempts } = await import("../formats/logs/read.ts");
  const result = await readAttempts({ ...options, bank: undefined }, { ...(await readOptionsOf(options)), modelItems });
  note(...result.messages.map(wordForCli));
  if (
    options.logs &&
    !modelItems &&
    !result.attempts.some((one) => hasLog(one) || (!options.outcomes && !options.marks && hasMarks(one)))
  )
    throw new InputError("The logs hold no events.");
  const tests = [...new Set(result.attempts.flatMap(({ test }) => test ?? []))];
  if (tests.length > 1 && !options.test && !options.bank && !modelItems) {
    throw new InputError(
      `The files hold ${tests.length} tests (${tests.slice(0, 8).join(", ")}), and a model is of one. Choose it with --test, or, if they are forms that share their items, name several there or give --bank.`,
    );
  }
  return result;
}
