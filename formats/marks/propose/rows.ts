import type { RowRole } from "../../../core/cohort/layout.ts";
import type { Message } from "../../../core/messages/index.ts";
import { parseCell } from "../cell-values.ts";
import { filled, type Grid, type GridRow } from "../grid.ts";
import type { Header } from "../header.ts";
import { looksLikeQuestion, questionRun } from "../headings.ts";
import { isAlsoAName, rowHint } from "../hints.ts";
import { MARGIN } from "./evidence.ts";
import { MOST_FOOT_ROWS } from "./foot-tables.ts";
import { couldBeKey, numbersAmongOptions } from "./option-rows.ts";
import { secondSittings } from "./resits.ts";
import { namesIn, type Questions } from "./row-cells.ts";
import { asMaxima, MISTYPED, numberIn } from "./row-figures.ts";
import { gapFinder, labelIn } from "./row-labels.ts";
import { hasNumbers, hasRow, lacksMaxima, type Place, type RowTable, rowTable } from "./row-table.ts";
import { MOST_TOGETHER, weighRow } from "./row-weights.ts";

/** How many rows above the foot are weighed, of those that have anything odd about them or their place. */
const MOST_WEIGHED = 100;
/** More rows than this after a gap are another class. */
const MOST_APART = 10;

export interface ProposedRows {
  roles: Map<GridRow, RowRole>;
  /** Rows that are about as likely to be students' as not. They have no role. */
  doubtful: GridRow[];
  /** A list of students who are all in the table already. They have no role either. */
  resits: GridRow[];
  /** A first or last student with the best of every mark, where nothing else gives the maxima. */
  likeMaxima?: GridRow;
}

export function proposeRows(grid: Grid, header: Header, questions: Questions, columns: Questions): ProposedRows {
  const { body } = header;
  const table = rowTable(header, questions, columns);
  const { roles, formBits, classOf } = table;
  for (const [row, role] of headRoles(grid, table)) roles.set(row, role);
  const earlierSummaries = new Set(
    [...header.roles].flatMap(([{ number }, role]) => (role === "summary" ? number : [])),
  );
  const followsGap = gapFinder(header);
  const isUnlike = (row: GridRow): boolean => formBits(row) > 2 * MARGIN;
  const firstApart = body.findIndex(
    (_, index) =>
      index >= Math.max(body.length / 2, body.length - MOST_APART) &&
      (followsGap(index) || (index < body.length - 1 && body.slice(index).every(isUnlike))),
  );
  const placeOf = (row: GridRow, index: number): Place => {
    if (firstApart > 0 && index >= firstApart) return "apart";
    const follows = roles.get(body[index - 1]) === "summary" || earlierSummaries.has(row.number - 1);
    // After a class's average comes the next class's first student.
    if (follows && (formBits(row) > 0 || body.length - index < MOST_TOGETHER)) return "follows";
    const next = body.at(index + 1);
    if (!next || roles.has(next) || next.number > row.number + 1) return "last";
    return classOf(next) !== classOf(row) && block.length > 2 ? "closing" : "among";
  };
  const doubtful: GridRow[] = [];
  let block: GridRow[] = [];
  let weighed = 0;
  for (const [index, row] of body.entries()) {
    const place = block.length === 0 ? "head" : placeOf(row, index);
    const isAtFoot = index >= body.length - MOST_FOOT_ROWS;
    const worded = place === "head" || isAtFoot ? describedInWords(table, row, place) : undefined;
    if (worded) roles.set(row, worded);
    if (roles.has(row)) continue;
    const isOdd = (): boolean =>
      place !== "among" || table.runs.has(row) || formBits(row) >= 0 || hasFractions(row, table.numeric);
    if ((isAtFoot || weighed < MOST_WEIGHED) && isOdd()) {
      weighed++;
      const { role, bits } = weighRow(table, row, place, block);
      if (bits >= MARGIN) roles.set(row, role);
      else if (bits > -MARGIN) doubtful.push(row);
    }
    if (roles.has(row)) continue;
    if (index > 0 && (roles.has(body[index - 1]) || followsGap(index) || classOf(body[index - 1]) !== classOf(row)))
      block = [];
    block.push(row);
  }
  const summaries = new Set([
    ...earlierSummaries,
    ...[...roles].flatMap(([{ number }, role]) => (role === "summary" ? number : [])),
  ]);
  // Some figure that is not known here, such as a quartile.
  const isAmongSummaries = ({ number }: GridRow): boolean =>
    [
      [1, 1],
      [1, 2],
      [2, 1],
    ].some(([above, under]) => summaries.has(number - above) && summaries.has(number + under));
  for (const row of summaries.size > 1 ? body : [])
    if (!roles.has(row) && isAmongSummaries(row) && formBits(row) > -MARGIN && hasNumbers(row, table.numeric))
      roles.set(row, "summary");
  // Each class's average has the same label, though only some may show what they are.
  const labelOf = (row: GridRow): string => namesIn(row, table.naming).join();
  const labels = new Set(
    [...header.roles, ...roles].flatMap(([row, role]) => (role === "summary" && labelOf(row)) || []),
  );
  const namesakes = labels.size > 0 ? body.filter((row) => !roles.has(row) && labels.has(labelOf(row))) : [];
  const students = body.filter((row) => !roles.has(row));
  const isUnreached = (row: GridRow): boolean => asMaxima(row, table.marksBeside(row), 0)?.isReached === false;
  const edges = students.length > 3 && lacksMaxima(table) ? [students[0], students[students.length - 1]] : [];
  return {
    roles,
    doubtful: [...new Set([...doubtful, ...namesakes])].filter((row) => !roles.has(row)),
    resits: secondSittings(table, students),
    likeMaxima: edges.find((row) => !table.isRanked && formBits(row) > -2 * MARGIN && isUnreached(row)),
  };
}

export function rowsDoubt(
  { place, rowName }: Grid,
  { doubtful, resits }: Pick<ProposedRows, "doubtful" | "resits">,
): Message | undefined {
  const rows = (doubtful.length > 0 ? doubtful : resits).map(({ number }) => rowName(number));
  const code = doubtful.length > 0 ? "rows-ambiguous" : "students-come-again";
  return rows.length > 0 ? { code, values: { place, rows } } : undefined;
}

const hasFractions = ({ cells }: GridRow, questions: Questions): boolean =>
  questions.filter(({ column }) => /[.,%]/.test(cells[column] ?? "")).length >= questions.length / 3;

/** Rows that a known label, or words where marks should be, show to describe the questions. */
function describedInWords(table: RowTable, row: GridRow, place: Place): RowRole | undefined {
  const { questions, numeric, naming, roles } = table;
  const label = labelIn(row, naming, questions);
  const hint = rowHint(label);
  if (hint === "topic" && !hasRow(table, "topic")) return "topic";
  if (hint === "key" && !hasRow(table, "key") && questions.every(({ column }) => row.cells[column])) return "key";
  if (hint === "max" && !isAlsoAName(label) && lacksMaxima(table)) {
    // "Maximum" may be only the highest marks, unless it is above them somewhere.
    const maxima = asMaxima(row, table.marksBeside(row), MISTYPED);
    if (maxima && !(maxima.isReached && /^(maximum|marks|total.*)$/i.test(label))) return "max";
  }
  const underOptions = numbersAmongOptions(table, row, place);
  if (underOptions) return underOptions;
  if (place !== "head" || numeric.length < questions.length || roles.has(row) || hasNumbers(row, numeric))
    return undefined;
  const given = numeric.map(({ column }) => row.cells[column]).filter(Boolean);
  if (new Set(given).size < 2 || given.some((text) => parseCell(text) !== "unreadable")) return undefined;
  if (!hasRow(table, "topic") && given.every((text) => /^\p{L}{3}|^\p{Lo}/u.test(text))) return "topic";
  return new Set(given).size > 2 ? "ignore" : undefined;
}

/** Rows of the head that no label explained. None is a student's, so each only has to fit its role. */
function headRoles(grid: Grid, { header, questions, marksBeside }: RowTable): [GridRow, RowRole][] {
  const { roles, main, described } = header;
  const rows = grid.rows
    .slice(0, MOST_FOOT_ROWS)
    .filter((row) => roles.get(row) === "ignore" && !rowHint(filled(row)[0]));
  const countsUp = (row: GridRow): boolean => {
    const cells = questions.map(({ column }) => row.cells[column] ?? "");
    return new Set(cells).size === cells.length && questionRun(cells).length === cells.length && cells.length > 2;
  };
  const headings = questions.map(({ heading }) => heading);
  const needNumbers = new Set(headings).size < headings.length && !headings.every(looksLikeQuestion);
  const areOptions = questions.every(({ kind }) => kind === "letters");
  const fits: [RowRole, (row: GridRow) => boolean][] = [
    ["question", (row) => needNumbers && row.number < main.number && countsUp(row)],
    ["key", (row) => questions.some(({ kind }) => kind === "letters") && couldBeKey(row, questions, true)],
    [
      "max",
      (row) =>
        questions.every(({ max }) => max === undefined) &&
        !countsUp(row) &&
        questions.filter(({ column }) => row.cells[column]).length > 0.6 * questions.length &&
        (areOptions
          ? questions.every((question) => numberIn(row, question) > 0)
          : !!asMaxima(row, marksBeside(row), 0)),
    ],
  ];
  return fits.flatMap(([role, test]): [GridRow, RowRole][] => {
    const row = described[role] ? undefined : rows.findLast(test);
    return row ? [[row, role]] : [];
  });
}
