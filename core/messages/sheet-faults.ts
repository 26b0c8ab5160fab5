/** Why marks could not be read or compared, where the cause is a fault and not a choice. `place` is a file, or its tab. */
import { counted, formatList, formatNumber, questionLabel } from "../text.ts";
import type { Advise, Catalogue, NestedMessage, WordNested } from "./catalogue.ts";

type Place = { place: string };
type OnQuestion = Place & { question: string };

const IN_FILES = {
  "sheet-over-limit": ({ place, limit, things }: Place & { limit: number; things: string }): string =>
    `${place}: this is over the limit of ${formatNumber(limit)} ${things}.`,
  "sheet-empty": ({ place, kind }: Place & { kind: "file" | "workbook" }): string => `${place}: the ${kind} is empty.`,
  "workbook-old": ({ place }: Place): string =>
    `${place}: this is an old .xls file, or has a password. Save it as .xlsx without one.`,
  "workbook-damaged": ({ place }: Place): string =>
    `${place}: this is not an .xlsx workbook, or it is damaged. Save it again as .xlsx or CSV.`,
  "workbook-too-large": ({ place, megabytes }: Place & { megabytes: number }): string =>
    `${place}: the workbook unpacks to over the limit of ${megabytes} MB.`,
  "line-unreadable": ({ place, line, fault }: Place & { line: number; fault: string }): string =>
    `${place}, line ${line}: ${fault}.`,
  "no-such-sheet": ({ name, sheets }: { name: string; sheets: string[] }): string =>
    `There is no sheet called "${name}", only ${formatList(sheets.map((each) => `"${each}"`))}.`,
  "no-such-cell": ({ cell }: { cell: string }): string => `There is no cell ${cell} to correct.`,
  "no-header-row": ({ place }: Place): string =>
    `${place}: no header row was found. Name the columns: Student, then each question.`,
  "marks-for-headings": ({ place }: Place): string =>
    `${place}: the first row holds marks, not headings. Add a row that names each question.`,
  "no-students": ({ place }: Place): string => `${place}: there are no students under the header.`,
  "nobody-has-marks": ({ places }: { places: string[] }): string => `${formatList(places)}: no student has any marks.`,
  "mostly-doubtful": (
    { place, cell, first }: Place & { cell: string; first: NestedMessage },
    _: Advise,
    word: WordNested,
  ): string => `${place}: too many cells are not marks within their maxima. The first is ${cell}, ${word(first)}`,
  "maximum-unstated": ({ place, question, unit }: OnQuestion & { unit: string }): string =>
    `${place}: ${questionLabel(question)} is given as a ${unit} of a maximum that is not stated.`,
  "maximum-out-of-range": ({ place, question, max, limit }: OnQuestion & { max: number; limit: number }): string =>
    `${place}: ${questionLabel(question)} is out of ${max}, but the limit is 0 to ${limit}.`,
  "maxima-differ-by-row": ({ place, question, max, above }: OnQuestion & { max: number; above?: number }): string =>
    `${place}: question ${question} is out of ${max} here, but out of ${above} above.`,
  "maxima-differ-by-table": ({ place, question, other }: OnQuestion & { other: string }): string =>
    `${place}: question ${question} has another maximum than in ${other}.`,
  "answer-row-incomplete": ({ place, row, lacks }: Place & { row: number; lacks: "student" | "question" }): string =>
    `${place}: row ${row} has no ${lacks}.`,
  "bank-cell-invalid": ({ place, cell, text, field }: Place & Record<"cell" | "text" | "field", string>): string =>
    `${place}, cell ${cell}: ${text} is not a value for ${field}.`,
  "bank-parameter-invalid": ({ place, cell, text, fault }: Place & Record<"cell" | "text" | "fault", string>): string =>
    `${place}, cell ${cell}: ${text} ${fault}.`,
  "bank-item-repeated": ({ place, text }: Place & { text: string }): string =>
    `${place}: item ${text} is listed twice.`,
  "layout-repeats-sheet": ({ name }: { name?: string }): string => `The layout lists the sheet "${name}" twice.`,
  "layout-repeats-column": ({ place }: Place): string => `${place}: the layout lists a column twice.`,
  "bank-without-items": ({ place }: Place): string => `${place}: no column is headed "item".`,
} satisfies Catalogue;

const IN_LAYOUTS = {
  "layout-invalid": ({ field, fault }: { field: string; fault: string }): string =>
    `The layout is not valid${field && ` at ${field}`}: ${fault}.`,
  "option-invalid": ({ option, fault }: { option: string; fault: string }): string =>
    `${option ? `The option ${option} is` : "The options are"} not valid: ${fault}.`,
  "layout-without-tables": (): string => 'The layout has no sheet with the role "marks" and a table.',
  "layout-without-marks": ({ place }: Place): string =>
    `${place}: the layout gives no column the role "mark" or "option".`,
  "layout-without-questions": ({ place }: Place): string => `${place}: the layout gives no column the role "question".`,
  /** `found` is absent where the file has no such column. */
  "layout-unfit": ({
    place,
    column,
    heading,
    found,
  }: Place & { column: string; heading?: string; found?: string }): string =>
    `${place}: the layout does not fit. It has column ${column}${heading ? ` as ${JSON.stringify(heading)}` : ""}, but ${found === undefined ? "there is no such column" : `it is headed ${JSON.stringify(found)}`}.`,
  "layout-lacks-sheet": ({ place }: Place): string =>
    `${place} holds marks, but the layout was made for other files and does not read it. Read these files without the layout.`,
  "layout-tables-differ": ({ place, listed, found }: Place & { listed: number; found: number }): string =>
    `${place}: the layout was made for a sheet with ${counted(listed, "table")}, and this one has ${found}. Read it without the layout.`,
  "layout-stacks-unlike": ({ place, other }: Place & { other: string }): string =>
    `${place}: the layout makes this one paper with ${other}, but their questions differ.`,
} satisfies Catalogue;

const IN_COMPARISONS = {
  "earlier-mock-unsafe": (): string =>
    "No student can be matched safely with the earlier mock: where an id or a name is the same, the other is not. Give each student the same id and name in both sheets.",
  "earlier-mock-unrelated": (): string =>
    "No student has marks in both this mock and the earlier one. They are matched by id and name.",
  "question-map-unfit": ({
    question,
    item,
    lacking,
  }: {
    question: string;
    item: string;
    lacking: "model" | "sheet";
  }): string =>
    `The question map pairs ${question} with ${item}, but the ${lacking} has no ${lacking === "model" ? item : question}.`,
  "question-map-invalid": ({ text }: { text: string }): string =>
    `The question map has "${text}", where a question and its id in the model belong.`,
  "question-mapped-twice": ({ question }: { question: string }): string => `The question map pairs ${question} twice.`,
  "boundaries-invalid": ({ fault }: { fault: string }): string =>
    `Grade boundaries: ${fault}. Write them as "9=68,8=58,7=47", or "Higher: A=80%,B=70%".`,
  "no-such-class": ({ name, classes }: { name: string; classes: string[] }): string =>
    `There is no class "${name}". ${classes.length > 0 ? `The classes are ${formatList(classes, 20)}.` : "The sheet has no class column."}`,
  "item-matched-twice": ({ item }: { item: string }): string =>
    `Two of the sheet's questions match the model's ${item}.`,
  "maxima-differ-in-model": ({
    question,
    max,
    item,
    itemMax,
  }: {
    question: string;
    max: number;
    item: string;
    itemMax: number;
  }): string =>
    `${questionLabel(question)} is out of ${max} in the sheet, but ${item} is out of ${itemMax} in the model. The maxima must agree.`,
} satisfies Catalogue;

export const SHEET_FAULT_MESSAGES = { ...IN_FILES, ...IN_LAYOUTS, ...IN_COMPARISONS };
