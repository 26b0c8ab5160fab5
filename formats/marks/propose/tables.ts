/** Proposes a layout for each table on one sheet. */
import { InputError } from "../../../core/errors.ts";
import { type Grid, tableGrid } from "../grid.ts";
import { columnHint, namesStudents } from "../hints.ts";
import { splitIntoBands, splitIntoBlocks } from "./blocks.ts";
import { findHeader } from "./head.ts";
import { proposeLong } from "./long.ts";
import { firstWideRow, hasStudentsAcross } from "./orientation.ts";
import { likeliestShape, proposeTransposed, unlessRefused } from "./shapes.ts";
import { sideBlock } from "./side-block.ts";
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

/** None for a sheet that is refused outright. */
export const tablesIfAny = (sheet: Grid): TableProposal[] => unlessRefused(() => proposeTables(sheet, {})) ?? [];
