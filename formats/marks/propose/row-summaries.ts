/** Weighs a row as a statistic of the students' marks, against its being one more student's. */

import type { GridRow } from "../grid.ts";
import { sampleOf } from "../header.ts";
import { isAlsoAName, isSummaryLabel } from "../hints.ts";
import { MARGIN } from "./evidence.ts";
import { namesIn } from "./row-cells.ts";
import type { Marks } from "./row-figures.ts";
import { DISGUISED, SUGGESTIVE_LABEL, UNKNOWN_LABEL } from "./row-forms.ts";
import { asStatistic, asWholeFigures, EXACT_MEANS_BITS, extremeOf } from "./row-statistics.ts";
import type { Place, RowTable } from "./row-table.ts";

/** How rare each is in each place, in bits. Beside another statistic, neither is any surprise. */
const RARITY: Record<"statistic" | "wholeFigures", Record<Place, number>> = {
  statistic: { head: 20, follows: 0, apart: 9, last: 20, closing: 20, among: 24 },
  wholeFigures: { head: 20, follows: 6, apart: 4, last: 8, closing: 8, among: 20 },
};
/** Few students' totals are wrong, and most medians, extremes and counts do not add up. */
const BY_TOTAL = { wrong: 5, right: -2 };
/** What the highest marks add to a row of the lowest, and they to it. */
const WITH_OTHER_EXTREME = 6;

/**
 * @param block The students above the row, back to the last summary.
 * @param beside The marks of all the other students.
 */
export function weighStatistic(table: RowTable, row: GridRow, place: Place, block: GridRow[], beside: Marks): number {
  const form = table.formBits(row);
  const addsUp = table.addsUp(row);
  const found = table.runs.get(row);
  const marks = [beside, table.marksOf(found?.students ?? sampleOf(block))];
  const names = namesIn(row, table.naming);
  const extreme = extremeOf(row, marks[1]);
  // A name may be written oddly, and its owner be the last before the average and the best or the worst at everything.
  const mayEndList =
    names.length > 0 &&
    form < 2 * MARGIN &&
    extreme !== undefined &&
    (table.isInEnglish || (row === found?.rows[0] && !found.hasRange));
  const isLikeStudent = (form < 0 || mayEndList) && addsUp !== false;
  // The best and the worst student may stand side by side, and late entries under an average.
  const isSurelyStudent = isLikeStudent && (form <= -DISGUISED.id || table.isInEnglish || !found?.isClosed);
  const run = found && found.rows.length > 1 && !isSurelyStudent ? found : undefined;
  const isBeyondMeans = run?.beyondMeans.includes(row);
  if (run && isBeyondMeans && run.beyondMeans.length > 1) return MARGIN;

  const isSaid = names.some(isSummaryLabel) || (names.length === 1 && isAlsoAName(names[0]));
  const byTotal = addsUp === undefined ? 0 : addsUp ? BY_TOTAL.right : BY_TOTAL.wrong;
  const [statistic, wholeFigures] = [asStatistic, asWholeFigures].map((as) =>
    Math.max(...marks.map((each) => as(row, each))),
  );
  const byRange = run?.hasRange && extreme ? WITH_OTHER_EXTREME : 0;
  const evidence = Math.max(
    statistic + byRange + (isSaid ? SUGGESTIVE_LABEL : 0) - (run ? 0 : RARITY.statistic[place]),
    wholeFigures - (run ? 0 : RARITY.wholeFigures[place]),
  );
  if (statistic > EXACT_MEANS_BITS) return form + evidence + byTotal;
  const bits = form + evidence + byTotal - (form < 0 && table.isInEnglish && !isSaid ? UNKNOWN_LABEL : 0);
  if (isBeyondMeans) return Math.max(bits, 0);
  return (run || mayEndList ? isLikeStudent && !isSaid : addsUp && form < 2 * MARGIN) ? Math.min(bits, 0) : bits;
}
