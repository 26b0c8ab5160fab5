/** How logs, outcomes and statements were read, and what was left out. */
import { counted, formatList, formatNumber } from "../text.ts";
import type { Catalogue, NestedMessage } from "./catalogue.ts";

/** The values of a message that counts rows, events or attempts. Counts from parts of one input add up. */
export interface Tally {
  count: number;
  /** The first line of the file that was counted. */
  line?: number;
}

/** "Rows left out: 3 (from line 7)". */
export function withTally(subject: string, { count, line }: Tally): string {
  const where = line === undefined ? "" : ` (${count === 1 ? "line" : "from line"} ${line})`;
  return `${subject}: ${formatNumber(count)}${where}`;
}

type InFile = { file: string };

const inFile =
  (subject: string) =>
  (values: InFile & Tally): string =>
    withTally(`${values.file}: ${subject}`, values);

const overall =
  (subject: string) =>
  (values: Tally): string =>
    withTally(subject, values);

const ROW_TALLIES = {
  "rows-read": inFile("rows read"),
  "rows-used": inFile("rows used"),
  "rows-without-student": inFile("rows left out because they name no student"),
  "rows-without-item": inFile("rows left out because they name no item"),
  "rows-without-action": inFile('rows with no action, kept as "(blank)"'),
  "rows-repeating-header": inFile("rows left out because they repeat the header"),
  "rows-of-other-tests": inFile("rows left out as of other tests"),
  "rows-off-question": inFile("rows left out because their screen is not a question"),
  "rows-of-block-b": inFile("rows of block B, kept out of the evidence"),
  "rows-unmatched": inFile("rows left out because they match no attempt"),
  "rows-with-other-marks": inFile("rows left out because the student already has other marks"),
  "results-of-unknown-attempt": inFile(
    "results left out because the student has several attempts and no attempt or test column says which",
  ),
  "missing-code-scores": inFile("scores that stand for not reached, not given or absent"),
  "negative-marks": inFile("negative marks read as 0"),
  "sheet-issues": inFile("cells and rows with issues, which the sheet's own report lists"),
};

/** The counts of something in one file. */
export type RowTallyCode = keyof typeof ROW_TALLIES;

const IGNORED_BECAUSE = {
  notAnItem: "about something other than a test item",
  testScore: "a score for a whole test, or for something other than an item",
  noStudent: "not from one identified student",
  notAnEvent: "a description of an entity, not an event",
  notReached: "an item that the student never opened",
  notFinal: "a score that is not final yet",
  nothingToModel: "neither a student's action nor a mark",
  repeated: "a repeat of one already read",
  voided: "voided",
  voidsNothing: "a voiding of a statement that was not read",
  hostOnly: "a mark, covariate or voiding sent without a host's key",
  attemptFull: "an action in an attempt that has as many events as it may",
  erased: "from a student who has been erased",
};

/** Why an xAPI, Caliper or QTI record changed no attempt. */
export type IgnoredReason = keyof typeof IGNORED_BECAUSE;

/** What each option does about a missing column. */
const COLUMN_ADVICE = {
  studentColumn: "To name it",
  studentPerFile: "If each file is one student's and is named after them",
  actionColumn: "To name actions",
  optionColumn: "To name options",
  durationColumn: "To name how long each answer took",
  itemColumn: "To name it",
  item: "If the whole file is on one item",
  scoreColumn: "To name scores",
  abilityColumn: "To name ability",
  efficientColumn: "To name efficiency",
};

export type ColumnOption = keyof typeof COLUMN_ADVICE;

const ANSWER_COLUMN_ROLES: Record<string, string> = {
  mark: "its mark",
  option: "the option chosen",
  key: "the right option",
  max: "the item's maximum",
  duration: "how long it took",
  start: "when it was begun",
  time: "when it was given",
};

export const IDS_MUST_MATCH = "Ids must match exactly, leading zeros included.";

export const FILE_MESSAGES = {
  ...ROW_TALLIES,
  "attempts-read": overall("Attempts"),
  "attempts-without-events": overall("Attempts with no events"),
  "attempts-without-outcomes": overall("Attempts with no marks or outcomes"),
  "attempts-without-covariates": overall("Attempts with no covariates"),
  "attempts-without-fold": overall("Attempts with no fold"),
  "attempts-without-criterion": overall("Attempts with no criterion"),
  "attempts-in-several-exports": overall("Attempts that a second export repeats, counted once"),
  "attempts-named-by-export": overall(
    "Attempts named after their export, because the student has a sitting in another",
  ),
  "duplicate-answers": overall("Answers left out because they repeat another row"),
  "attempts-reordered": overall("Attempts whose rows were put in time order"),
  "attempts-with-item-clocks": overall("Attempts whose clock restarts on each item, laid end to end"),
  "events-given-previous-time": overall("Events with no time, given that of the row before"),
  "events-unplaced": overall("Events left out because they have no time and their rows are out of order"),
  "duplicate-events": overall("Events left out because they repeat another's item, action and time"),
  "labels-from-block-b": overall("Efficiency labels derived from block B"),
  /** A count from a version 1 record, which kept only its English. */
  "tallied-text": (values: Tally & { text: string }) => withTally(values.text, values),
  "records-ignored": ({ file, reason, count }: InFile & Tally & { reason: IgnoredReason }) =>
    `${file}: left out ${counted(count, "record")}: ${IGNORED_BECAUSE[reason]}.`,

  "known-log-layout": ({ file, kind }: InFile & { kind: string }) => `${file}: read in the ${kind}'s layout`,
  "answers-log": ({ file, columns }: InFile & { columns: Record<string, string> }, advise) =>
    `${file}: each row is an answer, with ${formatList(Object.entries(columns).map(([role, name]) => `${ANSWER_COLUMN_ROLES[role]} in "${name}"`))}.` +
    (columns.time && !columns.duration && !columns.start
      ? advise("If those times are how long each answer took", "durationColumn")
      : "") +
    (columns.mark || columns.key ? "" : advise("To mark the options by a key", "bank")),
  "student-per-file": ({ file }: InFile) =>
    `${file}: there is no student column, so each file's name is its student's id`,
  "attempt-counts-tries": ({ file, column }: InFile & { column: string }, advise) =>
    `${file}: "${column}" starts again on each item, so it counts tries, and not sittings.${advise("To read it as sittings", "attemptColumn", column)}`,
  "one-item-log": ({ file, item }: InFile & { item: string }) => `${file}: every row is on item ${item}`,
  "no-time-column": ({ file }: InFile, advise) =>
    `${file}: there is no time column, so no times are used.${advise("To name one", "timeColumn")}`,
  "unused-columns": ({ file, columns }: InFile & { columns: string[] }) =>
    `${file}: columns not used: ${formatList(columns)}`,
  /** What the reader of marks sheets says of the file, or of one cell. */
  "in-marks-file": ({ file, cell, message }: InFile & { cell?: string; message: NestedMessage }, _, word) =>
    `${cell === undefined ? file : `${file}, ${cell}`}: ${word(message)}`,

  // Errors. `place` is a file and line, and headings and cells come already quoted.
  "nothing-to-read": (_: Record<string, never>, advise) =>
    `There is nothing to read.${advise("For events", "logs")}${advise("For a marks sheet", "marks")}`,
  "no-attempts": ({ messages }: { messages: NestedMessage[] }, _, word) =>
    ["The files hold no attempts.", ...messages.map((message) => word(message))].join("\n"),
  "file-too-large": ({ file, megabytes }: InFile & { megabytes: number }) =>
    `${file}: the file is over the limit of ${megabytes} MB.`,
  "gzip-cut-short": ({ file }: InFile) => `${file}: the gzip file is cut short.`,
  "gzip-damaged": ({ file }: InFile) => `${file}: the gzip file is damaged.`,
  "line-too-long": ({ place, limit }: { place: string; limit: number }) =>
    `${place}: the line is longer than ${formatNumber(limit)} characters.`,
  "row-unreadable": ({ place, fault }: { place: string; fault: string }) => `${place}: ${fault}.`,
  "column-named-twice": ({ place, heading }: { place: string; heading: string }) =>
    `${place}: two columns are called ${heading}.`,
  "ids-unmatched": ({ files, logged, other }: { files: string[]; logged: string; other?: string }) =>
    `${files.join(", ")}: none of the logs' students has a value here. ` +
    `The logs have ${logged}${other ? ` and this file has ${other}` : ""}. ${IDS_MUST_MATCH}`,
  "wrong-encoding": ({ file, encoding }: InFile & { encoding: string }, advise) =>
    `${file}: this is not ${encoding.toUpperCase()} text. Save it as "CSV UTF-8".` +
    advise("To read it as it is, in an encoding such as windows-1252 or utf-16", "encoding"),
  /** `columns` are the headings as they stand, for a reader who can choose among them. */
  "missing-column": (
    values: { place: string; wanted: string; headings: string[]; columns?: string[]; options: ColumnOption[] },
    advise,
  ) =>
    `${values.place}: there is no ${values.wanted} among ${formatList(values.headings, 20)}.` +
    values.options.map((option) => advise(COLUMN_ADVICE[option], option)).join(""),
  "ambiguous-time-unit": ({ file, column }: InFile & { column: string }, advise) =>
    `${file}: column ${column} could hold seconds or a spreadsheet's dates.` +
    advise("For seconds", "timeUnit", "seconds") +
    advise("For dates", "timeUnit", "days"),
  "clock-steps-too-long": ({ file, column }: InFile & { column: string }, advise) =>
    `${file}: if column ${column} holds seconds, most answers came over half an hour apart.` +
    advise("For milliseconds", "timeUnit", "ms") +
    advise("For seconds", "timeUnit", "seconds"),
  "durations-too-long": ({ file, column }: InFile & { column: string }, advise) =>
    `${file}: if column ${column} holds seconds, most answers took over an hour.` +
    advise("For milliseconds", "timeUnit", "ms") +
    advise("For seconds", "timeUnit", "seconds"),
  "unreadable-cell": (
    values: { place: string; text: string; column: string; problem: string; mayBeMissingCode?: boolean },
    advise,
  ) =>
    `${values.place}: ${values.text} in column ${values.column} ${values.problem}.` +
    (values.mayBeMissingCode ? advise("If it stands for no mark", "missingCodes") : ""),
} satisfies Catalogue;
