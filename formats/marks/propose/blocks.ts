/** One sheet may hold several tables: classes or papers under or beside one another. */

import { range } from "d3-array";
import { columnLetters } from "../../../core/cohort/addresses.ts";
import type { TableLayout } from "../../../core/cohort/layout.ts";
import { tierIn } from "../apply/raw-table.ts";
import { filled, type Grid, type GridRow, haveSameCells } from "../grid.ts";
import type { Header } from "../header.ts";
import { isSurelyQuestions, LONGEST_ID, numbersQuestions, parseQuestionHeading, questionRun } from "../headings.ts";
import { columnHint, isClassName, isSummaryLabel, namesStudents, PAPER, rowHint } from "../hints.ts";
import { checkLimit, MAX_SHEETS } from "../limits.ts";

export interface Block {
  /** Its class or paper. */
  name: string;
  area: NonNullable<TableLayout["area"]>;
}

/** The tables of a sheet, or none if it is all one. */
export function splitIntoBlocks(grid: Grid, header: Header): Block[] {
  const blocks = sideBySide(grid, header) ?? byPaperColumn(header) ?? byRepeatedHeader(grid, header);
  checkLimit(grid.place, blocks.length, MAX_SHEETS, "tables in a sheet");
  return blocks;
}

/** The column of a header that names the students, or else the first that has a word. */
function leadingColumn({ cells }: GridRow): number {
  const naming = cells.findIndex((cell) => namesStudents(columnHint(cell)));
  return naming < 0 ? cells.findIndex((cell) => /\p{L}/u.test(cell)) : naming;
}

/**
 * One list of students may be given again to keep it in view. Lists that each count from 1 are other students all the
 * same if they end apart, or are named as classes or tiers.
 */
function areOtherStudents(lists: readonly string[][], names: readonly (string | undefined)[]): boolean {
  const [first, ...others] = lists.map((list) => list.filter(Boolean));
  const differs = (list: string[]): boolean =>
    list.filter((student, at) => student !== first[at]).length >= list.length / 2 ||
    (list[0] === "1" && list.findLast(Number) !== first.findLast(Number));
  const groups = names.flatMap((name = "") => tierIn(name) ?? (isClassName(name) ? name.replace(PAPER, "") : []));
  return others.some(differs) || new Set(groups).size > 1;
}

/** The students' column comes again, with other students in it. */
function sideBySide(grid: Grid, { main, body, headings }: Header): Block[] | undefined {
  const leading = leadingColumn(main);
  const starts = [...main.cells.keys()].filter((column) => main.cells[column] === main.cells[leading]);
  if (starts.length < 2 || starts[1] - leading < 3 || /\d/.test(main.cells[leading])) return undefined;
  const edges = starts.map((start) => start - leading);
  if (!numbersQuestions(headings.slice(edges[1], edges[2]))) return undefined;
  const names = edges.map((edge, block) =>
    nameOf(
      grid.rows
        .filter(({ number }) => number <= main.number)
        .map((row) => ({ ...row, cells: row.cells.slice(edge, edges[block + 1]) })),
    ),
  );
  // A running number may lead, with the names after it.
  const hasNamesNext = starts.every((start) => main.cells[start + 1] === main.cells[leading + 1]);
  const listsAt = (offset: number): string[][] => starts.map((start) => body.map(({ cells }) => cells[start + offset]));
  const offsets = hasNamesNext && /^\D+$/.test(main.cells[leading + 1]) ? [0, 1] : [0];
  if (!offsets.some((offset) => areOtherStudents(listsAt(offset), names))) return undefined;
  return edges.map((edge, block) => {
    const last = edges[block + 1];
    return {
      name: blockName(names, block),
      area: { firstColumn: columnLetters(edge), ...(last && { lastColumn: columnLetters(last - 1) }) },
    };
  });
}

/** Where students run across the top: their row comes again above the first question, with other students in it. */
export function splitIntoBands({ rows, place }: Grid, firstRow: number): Block[] {
  const top = rows.findIndex(({ number }) => number === firstRow);
  const labelAt = (index: number): string => parseQuestionHeading(rows[index]?.cells[0] ?? "").id;
  const heads = range(top, rows.length).filter(
    (index) => filled(rows[index]).length > 1 && [0, 1].every((step) => labelAt(index + step) === labelAt(top + step)),
  );
  const names = heads.map((index) => rows[index - 1] && titleIn(rows[index - 1]));
  const lists = heads.map((index) => rows[index].cells.slice(1));
  if (heads.length < 2 || !areOtherStudents(lists, names)) return [];
  checkLimit(place, heads.length, MAX_SHEETS, "tables in a sheet");
  return heads.map((index, block) => {
    const next = rows[heads[block + 1] - (names[block + 1] ? 1 : 0)];
    return {
      name: blockName(names, block),
      area: { firstRow: rows[index].number, ...(next && { lastRow: next.number - 1 }) },
    };
  });
}

const blockName = (names: readonly (string | undefined)[], block: number): string =>
  names[block]?.slice(0, LONGEST_ID) ?? `Block ${block + 1}`;

function byPaperColumn({ headings, body }: Header): Block[] | undefined {
  const column = headings.findIndex((heading) => columnHint(heading) === "paper");
  const papers = Map.groupBy(column < 0 ? [] : body, ({ cells }) => cells[column] ?? "");
  papers.delete("");
  if (papers.size < 2) return undefined;
  return [...papers.keys()].map((paper) => ({
    name: paper.replace(/^(?=\d)/, "Paper ").slice(0, LONGEST_ID),
    area: { where: { column: columnLetters(column), equals: paper, below: body[0].number - 1 } },
  }));
}

function byRepeatedHeader(grid: Grid, { main, body, described }: Header): Block[] {
  const { rows } = grid;
  const leading = leadingColumn(main);
  const own = main.cells.slice(1).join();
  const numbers = questionRun(main.cells);
  const at = main.cells.indexOf(numbers.at(-1) ?? "");
  const isDistinctive = isSurelyQuestions(numbers, 4);
  const isCopy = ({ cells }: GridRow): boolean =>
    isDistinctive && cells[at] === main.cells[at] && cells.slice(1).join() === own;
  const isWorded = filled(main).filter((cell) => /\p{L}/u.test(cell)).length > (described.question ? 0 : 2);
  const isHeader = (row: GridRow): boolean =>
    (isWorded && haveSameCells(row, main)) ||
    (leading >= 0 && row.cells[leading] === main.cells[leading] && numbersQuestions(row.cells)) ||
    (!namesStudents(columnHint(main.cells[leading])) && isCopy(row));
  const repeats = new Set(body.filter(isHeader));
  if (repeats.size === 0) return [];
  const headers = [...rows.keys()].filter((index) => rows[index] === main || repeats.has(rows[index]));
  const starts = headers.map((index, block) => (block === 0 ? 0 : startOfHead(rows, index, rows.slice(0, headers[0]))));
  const names = headers.map((index, block) => nameOf(rows.slice(starts[block], index + 1)));
  // A header that is only repeated for printing starts nothing new.
  if (!names.slice(1).some(Boolean) && [...repeats].every(({ cells }) => cells.join() === main.cells.join())) return [];
  return starts.map((start, block) => ({
    name: blockName(names, block),
    area: { firstRow: rows[start].number, ...(starts[block + 1] && { lastRow: rows[starts[block + 1]].number - 1 }) },
  }));
}

/** Above a header stand its title and rows of topics or maxima, back to an empty row or the last block's students. */
function startOfHead(rows: readonly GridRow[], header: number, firstHead: readonly GridRow[]): number {
  const leading = leadingColumn(rows[header]);
  let start = header;
  for (; start > header - 5 && start > 1; start--) {
    const row = rows[start - 1];
    const [label, ...rest] = filled(row);
    const standsApart = row.number > rows[start - 2].number + 1;
    const title = titleIn(row);
    const isTitle = title && (standsApart || rest.length > 0 || isClassName(title) || PAPER.test(title));
    // A student may be called Page, and a sheet may leave its first column empty.
    const isLabelled =
      (rowHint(label) ?? "ignore") !== "ignore" ||
      firstHead.some((other) => filled(other).length > 1 && filled(other)[0] === label);
    const isUnlabelled =
      !row.cells.slice(0, leading + 1).some(Boolean) && !/^[\d.,]+%?$/.test(label) && !isSummaryLabel(label);
    const adjoins = row.number + 1 === rows[start].number;
    if (!isTitle && !(rest.length > 0 && (isLabelled || (adjoins && isUnlabelled)))) break;
  }
  return start;
}

/** A class's name above a header or in its corner, or else the last title. */
function nameOf(head: readonly GridRow[]): string | undefined {
  const titles = head.map(titleIn);
  return (
    [head[head.length - 1].cells[0], ...titles].findLast((title) => isClassName(title)) ?? titles.findLast(Boolean)
  );
}

/** A lone cell, or `Class:` and the cell beside it. */
function titleIn(row: GridRow): string | undefined {
  const cells = filled(row);
  return cells.length === 1 || (cells.length === 2 && columnHint(cells[0]) === "group") ? cells.at(-1) : undefined;
}
