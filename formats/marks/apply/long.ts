/** Reads a table with a row for each answer: student, question, mark. */

import { maxIndex, range, sum } from "d3-array";
import type { ColumnRole } from "../../../core/cohort/layout.ts";
import { InputError } from "../../../core/errors.ts";
import { parseCell, parseMaximum } from "../cell-values.ts";
import type { Grid } from "../grid.ts";
import { type Header, sampleOf } from "../header.ts";
import { LONGEST_ID } from "../headings.ts";
import { isSummaryLabel, namesStudents } from "../hints.ts";
import { checkLimit, MAX_CELLS, MAX_QUESTIONS } from "../limits.ts";
import {
  identityReader,
  type PlacedColumn,
  type RawQuestion,
  type RawRow,
  type RowIdentity,
  type TableContents,
} from "./raw-table.ts";

/** An answer without a row was not given, whatever the rule for blanks. */
const NO_ROW = "exempt";

export function readLong(grid: Grid, { headings, body }: Header, columns: readonly PlacedColumn[]): TableContents {
  const places = Map.groupBy(columns, ({ role }) => role);
  const at = (role: ColumnRole): number => places.get(role)?.[0].column ?? -1;
  if (at("question") < 0) throw new InputError({ code: "layout-without-questions", values: { place: grid.place } });
  const needsKey = at("mark") < 0;
  const marks = places.get(needsKey ? "option" : "mark") ?? [];
  const markAt = marks[0].column;
  const namers = columns.filter(({ role }) => namesStudents(role));
  const naming = namers[0]?.column ?? 0;
  const identify = identityReader(columns);
  const questions = new Map<string, RawQuestion & { index: number }>();
  /** A second answer to one question starts another row, so that it is dealt with as any repeated student is. */
  const sittings = new Map<string, { rows: (RawRow & { numbers: number[] })[]; answers: number[] }>();
  let rowCount = 0;
  // A student's name may be merged down their answers.
  const areMerged = body.filter(({ cells }) => !cells[naming]).length > body.length / 2;
  let identity: RowIdentity = {};
  let previous = "";
  for (const { cells, number } of body) {
    if (cells[naming] || !areMerged) identity = identify(cells);
    const id = cells[at("question")]?.slice(0, LONGEST_ID);
    const paper = cells[at("paper")] || undefined;
    // A mark given by hand stands after the computer's, and overrides it.
    const mark = cells[marks.findLast(({ column }) => cells[column])?.column ?? -1] ?? "";
    const isAnswer = id || (identity.id && mark && !isSummaryLabel(identity.id));
    if (!isAnswer || id === headings[at("question")] || /^(grand )?total$/i.test(id)) continue;
    if (!id || !(identity.id ?? identity.name)) {
      throw new InputError({
        code: "answer-row-incomplete",
        values: { place: grid.place, row: number, lacks: id ? "student" : "question" },
      });
    }
    const key = `${paper}\n${id}`;
    const question = questions.get(key) ?? {
      id,
      paper: paper?.replace(/^(?=\d)/, "Paper "),
      needsKey,
      index: questions.size,
    };
    questions.set(key, question);
    question.topic ??= cells[at("topic")]?.slice(0, LONGEST_ID) || undefined;
    const max = parseMaximum(cells[at("max")]);
    if (max !== undefined && (question.max ?? max) !== max) {
      const place = `${grid.place}, cell ${grid.address(number, at("max"))}`;
      throw new InputError({ code: "maxima-differ-by-row", values: { place, question: id, max, above: question.max } });
    }
    question.max ??= max;
    const who = [identity.id ?? identity.name, identity.group, identity.attempt].join("\n");
    // Brightspace writes a row for each option of a question, each with the question's mark.
    const answer = `${who}\n${key}\n${mark}`;
    if (answer === previous) continue;
    previous = answer;
    const sitting = sittings.get(who) ?? { rows: [], answers: [] };
    sittings.set(who, sitting);
    const repeat = sitting.answers[question.index] ?? 0;
    sitting.answers[question.index] = repeat + 1;
    if (!sitting.rows[repeat]) {
      const numbers: number[] = [];
      const address = (index?: number): string =>
        grid.address(numbers[index ?? -1] ?? number, index === undefined ? naming : markAt);
      sitting.rows.push({
        ...identity,
        cells: [],
        ...(at("option") >= 0 && { options: [], keys: [] }),
        totals: at("total") < 0 ? [] : [cells[at("total")] ?? ""],
        numbers,
        address,
      });
      rowCount++;
    }
    const row = sitting.rows[repeat];
    row.cells[question.index] = mark;
    row.numbers[question.index] = number;
    if (row.options) row.options[question.index] = cells[at("option")] ?? "";
    if (row.keys) row.keys[question.index] = cells[at("key")] ?? "";
    checkLimit(grid.place, questions.size, MAX_QUESTIONS, "questions");
    checkLimit(grid.place, rowCount * questions.size, MAX_CELLS, "cells");
  }
  const rows = [...sittings.values()].flatMap((sitting) => sitting.rows);
  const total = at("total") < 0 && !needsKey ? totalAmongQuestions(rows, questions.size) : undefined;
  const ordered = [...Map.groupBy(questions.values(), ({ paper }) => paper).values()]
    .flat()
    .filter(({ index }) => index !== total);
  return {
    questions: ordered.map(({ index: _, ...question }) => question),
    rows: rows.map((row) => ({
      ...row,
      ...(total !== undefined && { totals: [row.cells[total] ?? ""] }),
      cells: ordered.map(({ index }) => row.cells[index] ?? NO_ROW),
      options: row.options && ordered.map(({ index }) => row.options?.[index] ?? ""),
      keys: row.keys && ordered.map(({ index }) => row.keys?.[index] ?? ""),
      address: (column) =>
        column === ordered.length && total === undefined
          ? grid.address(row.numbers.find(Boolean) ?? 1, at("total"))
          : row.address(column === ordered.length ? total : ordered[column ?? -1]?.index),
    })),
    hasAttempts: at("attempt") >= 0,
    source: {
      students: namers.map(({ at }) => at),
      questions: marks.map(({ at }) => at),
      totals: (total === undefined ? (places.get("total") ?? []) : marks).map(({ at }) => at),
    },
    notes: [],
  };
}

/** The index of a "question" whose mark is the sum of each student's others, whatever it is called. */
function totalAmongQuestions(rows: readonly RawRow[], count: number): number | undefined {
  const marks = sampleOf(rows).map(({ cells }) => range(count).map((index) => Number(parseCell(cells[index])) || 0));
  const total = maxIndex(range(count), (index) => sum(marks, (row) => row[index]));
  const agreeing = marks.filter((row) => Math.abs(sum(row) - 2 * row[total]) < 0.05);
  const isTelling = count > 3 && new Set(agreeing.map((row) => row[total])).size > 2;
  return isTelling && agreeing.length >= 0.8 * marks.length ? total : undefined;
}
