/** Makes one marks sheet of all the tables: classes are stacked, papers are joined, and the other tabs fill in the rest. */
import { max } from "d3-array";
import type { BankItem } from "../../../core/bank/item.ts";
import type { MarksLayout, SheetLayout } from "../../../core/cohort/layout.ts";
import type { MarksSheet, SheetStudent } from "../../../core/cohort/sheet.ts";
import { studentsWithoutMarks } from "../../../core/cohort/sheet-messages.ts";
import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { bankItems } from "../bank.ts";
import { boundariesIn } from "../boundaries.ts";
import type { Grid } from "../grid.ts";
import { joinPapers } from "./join.ts";
import { withUniqueIds } from "./maxima.ts";
import { withMentionsKnown } from "./mentions.ts";
import { withListedQuestions, withOptionsMarked } from "./options.ts";
import { type ReadingRules, readPaper } from "./paper.ts";
import { onSheet, type RawTable } from "./raw-table.ts";

/** A layout, with what it describes. */
export interface LaidOutSheets {
  layout: MarksLayout;
  sheets: { grid: Grid; role: SheetLayout["role"] }[];
  tables: RawTable[];
  notes: Message[];
}

export function assembleSheet(
  { layout, sheets, tables, notes: onSheets }: LaidOutSheets,
  options: ReadingRules & { bank?: readonly BankItem[]; joins?: Readonly<Record<string, string>> },
): MarksSheet {
  const gridsOf = (wanted: SheetLayout["role"]): Grid[] =>
    sheets.filter(({ role }) => role === wanted).map(({ grid }) => grid);
  const stacked = [...Map.groupBy(tables, (table) => table.layout.paper ?? table).values()].map(stack);
  const listed = gridsOf("questions").flatMap(bankItems);
  const papers = stacked.map((table) => {
    const isShared = (id: string): boolean =>
      stacked.some((other) => other !== table && other.questions.some((question) => question.id === id));
    const described = withListedQuestions(
      withListedQuestions(table, listed, false, isShared),
      options.bank ?? [],
      true,
      isShared,
    );
    return { ...readPaper(withOptionsMarked(described), options), name: table.name };
  });
  const { title, questions, students, issues, notes } =
    papers.length === 1 ? papers[0] : joinPapers(papers, options.joins);
  if (students.every(({ total }) => total === null)) {
    throw new InputError({
      code: "nobody-has-marks",
      values: { places: [...new Set(tables.map(({ place }) => place))] },
    });
  }
  notes.push(...studentsWithoutMarks(students));
  unifySpelling(questions, "topic");
  unifySpelling(students, "group");
  const unique = withUniqueIds(questions, notes);
  const boundaries = gridsOf("boundaries").flatMap((grid) => usableBoundaries(grid, students, notes));
  return withMentionsKnown({
    title,
    questions: unique,
    students,
    issues,
    messages: [...onSheets, ...notes],
    ...(boundaries.length > 0 && { boundaries }),
    layout,
  });
}

/** Boundaries for three papers would fail everyone who is graded on one. */
function usableBoundaries(
  grid: Grid,
  students: SheetStudent[],
  notes: Message[],
): NonNullable<MarksSheet["boundaries"]> {
  const found = boundariesIn(grid).filter(({ tier }) => !tier || students.some((student) => student.tier === tier));
  const outOf = max(students, (student) => student.outOf) ?? 0;
  const fits =
    found.length > 0 &&
    found.every(({ unit, grades: [top] }) => unit === "percent" || (top.from <= outOf && top.from >= 0.4 * outOf));
  if (!fits) notes.push({ code: "boundaries-unfit", values: { place: grid.place } });
  return fits ? found : [];
}

function stack(classes: RawTable[]): RawTable {
  const [first] = classes;
  const differing = classes.find(
    ({ questions }) =>
      questions.length !== first.questions.length ||
      questions.some(({ id }, column) => id !== first.questions[column].id),
  );
  if (differing)
    throw new InputError({ code: "layout-stacks-unlike", values: { place: differing.place, other: first.place } });
  const stated = <Key extends "max" | "topic" | "key">(column: number, key: Key): RawTable["questions"][0][Key] =>
    classes.map(({ questions }) => questions[column][key]).find((value) => value !== undefined);
  // Classes may have sat versions with different keys.
  const keysDiffer = classes.some(({ questions }) =>
    questions.some(({ key }, column) => key && key !== stated(column, "key")),
  );
  for (const { rows, layout, questions } of classes) {
    for (const row of rows) {
      row.group ??= layout.group;
      row.tier ??= layout.tier;
      if (keysDiffer) row.keys ??= questions.map(({ key }, column) => key ?? stated(column, "key") ?? "");
    }
  }
  const note: Message = { code: "sheets-are-classes", values: { sheets: classes.map(({ name }) => name) } };
  return {
    ...first,
    name: first.layout.paper ?? first.name,
    questions: first.questions.map((question, column) => ({
      ...question,
      max: stated(column, "max"),
      topic: stated(column, "topic"),
      key: keysDiffer ? undefined : stated(column, "key"),
    })),
    source: (classes.find(({ source }) => source.totals.length > 0) ?? first).source,
    rows: classes.flatMap(({ rows }) => rows),
    hasAttempts: classes.some(({ hasAttempts }) => hasAttempts),
    notes:
      classes.length > 1
        ? [note, ...classes.flatMap(({ notes, name }) => notes.map((each) => onSheet(name, each)))]
        : first.notes,
  };
}

/** `algebra` is `Algebra`, and `11a` is `11A`: each takes its commonest spelling. */
function unifySpelling<Key extends string>(things: Partial<Record<Key, string>>[], key: Key): void {
  const byText = Map.groupBy(things, (thing) => thing[key] ?? "");
  byText.delete("");
  const alike = Map.groupBy(byText, ([text]) =>
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/\s|\.$/g, ""),
  );
  for (const spellings of alike.values()) {
    const [[commonest], ...rarer] = spellings.sort(([, a], [, b]) => b.length - a.length);
    for (const thing of rarer.flatMap(([, some]) => some)) thing[key] = commonest;
  }
}
