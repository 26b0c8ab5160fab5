/** Proposes a layout for each table on one sheet. */
import { InputError, isInputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { type Grid, tableGrid } from "../grid.ts";
import type { Header } from "../header.ts";
import { columnHint, namesStudents } from "../hints.ts";
import { type Block, sideBlock, splitIntoBands, splitIntoBlocks } from "./blocks.ts";
import { findHeader } from "./head.ts";
import { proposeLong } from "./long.ts";
import { firstWideRow, hasNumberedRows, hasStudentsAcross, hasStudentsOverNumberedRows } from "./orientation.ts";
import { type ProposalOptions, proposeWide, type TableProposal } from "./wide.ts";

export function proposeTables(sheet: Grid, options: ProposalOptions): TableProposal[] {
  const side = sideBlock(sheet);
  const area = side && { lastColumn: side.lastColumn };
  const grid = tableGrid(sheet, { shape: "wide", area });
  const proposals = tablesIn(grid, options).map((proposal): TableProposal => {
    const whole = (area || proposal.layout.area) && { area: { ...area, ...proposal.layout.area } };
    return { ...proposal, layout: { ...proposal.layout, ...whole } };
  });
  if (side) proposals[0].notes.unshift({ code: "side-block", values: { column: side.from } });
  return proposals;
}

function tablesIn(grid: Grid, options: ProposalOptions): TableProposal[] {
  const header = findHeader(grid);
  const hints = header.headings.map((heading) => columnHint(heading));
  if (
    hints.includes("question") &&
    !hints.includes("mark") &&
    header.headings.some((heading) => /^action$/i.test(heading))
  ) {
    throw new InputError({ code: "not-a-table", values: { place: grid.place, format: "a log of actions" } });
  }
  const long =
    hints.includes("question") && hints.some(namesStudents) ? proposeLong(grid, header, options, true) : undefined;
  if (long) return [long];
  const blocks = hasStudentsAcross(grid) ? undefined : splitIntoBlocks(grid, header);
  const whole = blocks?.length === 0 ? likeliestShape(grid, header, options) : undefined;
  if (!blocks || whole?.layout.shape === "transposed") {
    const bands = splitIntoBands(grid, firstWideRow(grid));
    if (bands.length > 0) return bands.map((band) => proposeTransposed(grid, options, band));
    return [whole ?? proposeTransposed(grid, options)];
  }
  if (whole) return [whole];
  return blocks.flatMap(({ name, area }) => {
    const block = tableGrid(grid, { shape: "wide", area });
    const found = findHeader(block);
    if (found.body.length === 0 && blocks.length > 1 && area.firstRow) return [];
    const proposal = proposeWide(block, found, options);
    return [{ ...proposal, layout: { name, area, ...proposal.layout } }];
  });
}

function proposeTransposed(grid: Grid, options: ProposalOptions, band?: Block): TableProposal {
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
function likeliestShape(grid: Grid, header: Header, options: ProposalOptions): TableProposal {
  const across = hasStudentsOverNumberedRows(grid) ? studentsAcross(grid, header, options) : undefined;
  if (across) return across;
  const wide = proposeWide(grid, header, options);
  const { evidence } = wide;
  const questions = wide.layout.columns.filter(({ role }) => role === "mark" || role === "option").length;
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
  const transposed = hasNumberedRows(header, /^\D+/)
    ? unlessRefused(() => proposeTransposed(grid, options))
    : undefined;
  // A question's mean passes for a student's scaled total, so only maxima show which way the table lies.
  // Where other figures come before them, they are more likely counts of right and wrong answers.
  const maxima = transposed?.layout.rows.findIndex(({ role }) => role === "max") ?? -1;
  const followFigures = transposed?.layout.rows.slice(0, Math.max(0, maxima)).some(({ role }) => role === "summary");
  if (transposed?.evidence.maxima && !transposed.doubt && !followFigures && !isAddedUp(wide)) return transposed;
  if (long || isPatterned) return long ?? wide;
  if (isAddedUp(wide) || evidence.pattern || !hasNumberedRows(header)) return wide;
  const doubt: Message = { code: "shape-ambiguous", values: { place: grid.place } };
  // The sum of each column could be each student's total, or each question's.
  if (transposed?.evidence.total) return { ...transposed, doubt };
  if (evidence.total) return wide;
  if (header.headings.some((heading) => columnHint(heading) === "question")) return { ...wide, doubt };
  return { ...wide, notes: [...wide.notes, { code: "numbered-rows", values: {} }] };
}

const isAddedUp = (proposal?: TableProposal): boolean =>
  Boolean(proposal?.evidence.total && proposal.layout.columns.some(({ role }) => role === "total"));

/** Numbered rows under names are questions, unless only the rows add up. With no arithmetic either way, `S1` may be a student. */
function studentsAcross(grid: Grid, header: Header, options: ProposalOptions): TableProposal | undefined {
  const transposed = unlessRefused(() => proposeTransposed(grid, options));
  if (!transposed || isAddedUp(transposed)) return transposed;
  if (isAddedUp(unlessRefused(() => proposeWide(grid, header, options)))) return undefined;
  if (transposed.evidence.maxima) return transposed;
  return { ...transposed, doubt: transposed.doubt ?? { code: "shape-ambiguous", values: { place: grid.place } } };
}

/** None for a sheet that is refused outright. */
export const tablesIfAny = (sheet: Grid): TableProposal[] => unlessRefused(() => proposeTables(sheet, {})) ?? [];

function unlessRefused<T>(propose: () => T): T | undefined {
  try {
    return propose();
  } catch (error) {
    if (!isInputError(error)) throw error;
    return undefined;
  }
}
