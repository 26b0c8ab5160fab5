/** Chooses among the shapes that a table could have: a row for each student, for each question, or for each answer. */
import { isInputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { type Grid, tableGrid } from "../grid.ts";
import type { Header } from "../header.ts";
import { numbersQuestions } from "../headings.ts";
import { columnHint, namesStudents } from "../hints.ts";
import { MAX_QUESTIONS } from "../limits.ts";
import type { Block } from "./blocks.ts";
import { findHeader } from "./head.ts";
import { proposeLong } from "./long.ts";
import { firstWideRow, hasNumberedRows, hasStudentsOverNumberedRows, listsStudents } from "./orientation.ts";
import { type ProposalOptions, proposeWide, type TableProposal } from "./wide.ts";

export function proposeTransposed(grid: Grid, options: ProposalOptions, band?: Block): TableProposal {
  const firstRow = firstWideRow(grid);
  const table = {
    shape: "transposed",
    ...(firstRow > grid.rows[0].number && { area: { firstRow } }),
    ...band,
  } as const;
  const transposed = tableGrid(grid, table);
  const proposal = proposeWide(transposed, findHeader(transposed), options);
  return { ...proposal, layout: { ...proposal.layout, ...table } };
}

/** A row for each student, unless little vouches for that and the table fits another shape. */
export function likeliestShape(grid: Grid, header: Header, options: ProposalOptions): TableProposal {
  const across = hasStudentsOverNumberedRows(grid) ? studentsAcross(grid, header, options) : undefined;
  if (across) return across;
  const wide = proposeWide(grid, header, options);
  const { evidence } = wide;
  const doubt = shapeDoubt(grid);
  const byColumns = mayAddUpDown(wide, grid, header)
    ? unlessRefused(() => proposeTransposed(grid, options))
    : undefined;
  if (byColumns && isAddedUp(byColumns) && questionCount(byColumns) > 3) return { ...byColumns, doubt };
  const questions = questionCount(wide);
  const isSure = questions > 3 && (evidence.total || evidence.maxima);
  // Students across the top who share a surname make a pattern too, though not one that reads well.
  const isPatterned = evidence.pattern && !(wide.doubt && !header.headings.some((heading) => /\d/.test(heading)));
  // Two headings, such as `Puan` and `Puan Değeri`, can pass for one question's group.
  const isOfQuestions = evidence.pattern && questions > 1;
  if ((isPatterned && isOfQuestions) || (isSure && evidence.maxima)) return wide;
  const long =
    isSure || isOfQuestions || (evidence.maxima && evidence.total && questions > 1)
      ? undefined
      : proposeLong(grid, header, options, false);
  if (long && !long.doubt) return long;
  const areRowsNumbered = hasNumberedRows(header, /^\D+/);
  const transposed = areRowsNumbered ? unlessRefused(() => proposeTransposed(grid, options)) : undefined;
  // A question's mean passes for a student's scaled total, so only maxima show which way the table lies.
  // Where other figures come before them, they are more likely counts of right and wrong answers.
  const maxima = transposed?.layout.rows.findIndex(({ role }) => role === "max") ?? -1;
  const followFigures = transposed?.layout.rows.slice(0, Math.max(0, maxima)).some(({ role }) => role === "summary");
  if (transposed?.evidence.maxima && !transposed.doubt && !followFigures && !isAddedUp(wide)) return transposed;
  if (long || isPatterned) return long ?? wide;
  if (isAddedUp(wide) || evidence.pattern || !areRowsNumbered) return wide;
  const noted: TableProposal = { ...wide, notes: [...wide.notes, { code: "numbered-rows", values: {} }] };
  if (!hasNumberedRows(header)) return noted;
  // The sum of each column could be each student's total, or each question's.
  if (transposed?.evidence.total) return { ...transposed, doubt };
  const isHeadedAsQuestions = header.headings.some((heading) => columnHint(heading) === "question");
  return isHeadedAsQuestions && !evidence.total ? { ...wide, doubt } : noted;
}

const shapeDoubt = ({ place }: Grid): Message => ({ code: "shape-ambiguous", values: { place } });

const questionCount = ({ layout }: TableProposal): number =>
  layout.columns.filter(({ role }) => role === "mark" || role === "option").length;

const isAddedUp = (proposal?: TableProposal): boolean =>
  Boolean(proposal?.evidence.total && proposal.layout.columns.some(({ role }) => role === "total"));

/**
 * Only numbers head the columns, and a row of figures stands under them with no total beside them. The rows are numbered and
 * have no names, or else the numbers stand over what look like names.
 */
function mayAddUpDown(wide: TableProposal, grid: Grid, { headings, body, main }: Header): boolean {
  const { rows, columns } = wide.layout;
  const areRowsNumbered =
    !columns.slice(1).some(({ role }) => /name/i.test(role)) &&
    numbersQuestions(body.slice(0, MAX_QUESTIONS).map(({ cells }) => cells[0]));
  return (
    !isAddedUp(wide) &&
    grid.rows.length < 2 * MAX_QUESTIONS &&
    rows.some(({ role }) => role === "summary" || role === "max") &&
    columns.every(({ role, heading = "" }) => role !== "mark" || /^\d+$/.test(heading)) &&
    !headings.some((heading) => namesStudents(columnHint(heading))) &&
    (areRowsNumbered || listsStudents(grid.rows[grid.rows.indexOf(main) + 1], false))
  );
}

/** Numbered rows under names are questions, unless only the rows add up. With no arithmetic either way, `S1` may be a student. */
function studentsAcross(grid: Grid, header: Header, options: ProposalOptions): TableProposal | undefined {
  const transposed = unlessRefused(() => proposeTransposed(grid, options));
  const across = transposed && questionCount(transposed) > 2 ? transposed : undefined;
  if (isAddedUp(across)) return across;
  const wide = unlessRefused(() => proposeWide(grid, header, options));
  if (isAddedUp(wide)) return wide;
  if (across?.evidence.maxima) return across;
  const nearest = across ?? wide;
  return nearest && { ...nearest, doubt: across?.doubt ?? shapeDoubt(grid) };
}

export function unlessRefused<T>(propose: () => T): T | undefined {
  try {
    return propose();
  } catch (error) {
    if (!isInputError(error)) throw error;
    return undefined;
  }
}
