/**
 * Distractor analysis, from classical test theory (see questions.ts): who chose each option of a multiple-choice question.
 * An option's share in a third is those who chose it over all in that third, by marks on the other questions.
 */
import { count, deviation, mean, quantileSorted, sort } from "d3-array";
import type { OptionResult, QuestionResult } from "../core/cohort/analysis.ts";
import { roundFigure } from "../core/cohort/averages.ts";
import { matchesKey } from "../core/cohort/options.ts";
import { BAND_SCORES, likelierKey } from "../core/cohort/wrong-key.ts";
import { clamp } from "../core/maths.ts";
import { roundOrNull } from "./figures.ts";
import type { FittedCohort } from "./fit.ts";

/** Where several options may be ticked, most combinations are rare. */
const MOST_OPTIONS = 10;
const FEWEST_FOR_THIRDS = 9;

/**
 * @param rows The students with a mark on the question.
 * @param restShares For each of them, the share of the marks that they earned on the other questions. NaN for none.
 */
export function describeOptions(
  { sheet }: FittedCohort,
  column: number,
  rows: readonly number[],
  restShares: Float64Array,
): Pick<QuestionResult, "optionResults" | "likelyKey"> {
  const { options, key } = sheet.questions[column];
  if (!options || rows.length === 0) return {};
  const thirdOf = thirds(restShares);
  const bandOf = zScoreBands(restShares);
  const tallies = new Map(
    options.map((option) => [option, newTally(option, key !== undefined && matchesKey(option, key))]),
  );
  const inThird = [0, 0, 0];
  rows.forEach((row, index) => {
    const { choices, marks } = sheet.students[row];
    const tally = tallies.get(choices?.[column] ?? "");
    const third = thirdOf(restShares[index]);
    if (third !== undefined) inThird[third]++;
    if (!tally) return;
    tally.students++;
    // Some exports give each answer and its mark, but no key.
    if (key === undefined && marks[column] === sheet.questions[column].max) tally.isKey = true;
    if (third === undefined) return;
    tally.byThird[third]++;
    tally.byBand[bandOf(restShares[index])]++;
  });
  const commonest = new Set(
    sort(
      tallies.values(),
      ({ isKey }) => !isKey,
      ({ students }) => -students,
    ).slice(0, MOST_OPTIONS),
  );
  const shown = [...tallies.values()].filter((tally) => commonest.has(tally));
  const optionResults = shown.map(
    ({ option, isKey, students, byThird }): OptionResult => ({
      option,
      isKey,
      students,
      share: roundFigure(students / rows.length),
      byThird: byThird.map((chose, third) =>
        rows.length < FEWEST_FOR_THIRDS ? null : roundOrNull(chose / inThird[third]),
      ),
    }),
  );
  const keys = shown.filter(({ isKey }) => isKey);
  const distractors = shown.filter(({ isKey }) => !isKey);
  const keyCounts = BAND_SCORES.map((_, band) => keys.reduce((total, { byBand }) => total + byBand[band], 0));
  const likelier = likelierKey(
    keyCounts,
    distractors.map(({ byBand }) => byBand),
  );
  return { optionResults, ...(likelier !== undefined && { likelyKey: distractors[likelier].option }) };
}

interface OptionTally extends Pick<OptionResult, "option" | "isKey" | "students"> {
  byThird: number[];
  byBand: number[];
}

function newTally(option: string, isKey: boolean): OptionTally {
  return { option, isKey, students: 0, byThird: [0, 0, 0], byBand: BAND_SCORES.map(() => 0) };
}

/** Students with equal shares are in the same third. */
function thirds(shares: Float64Array): (share: number) => number | undefined {
  // Sorting puts NaN last. It is quicker than selection here, since most shares are tied.
  const sorted = shares.toSorted();
  const known = Array.from(sorted.subarray(0, count(sorted)));
  const low = quantileSorted(known, 1 / 3) ?? 0;
  const high = quantileSorted(known, 2 / 3) ?? 0;
  return (share) => {
    if (Number.isNaN(share)) return undefined;
    if (low === high && share === low) return 1;
    return share <= low ? 0 : share < high ? 1 : 2;
  };
}

function zScoreBands(shares: Float64Array): (share: number) => number {
  const centre = mean(shares) ?? 0;
  const spread = deviation(shares) || 1;
  const step = BAND_SCORES[1] - BAND_SCORES[0];
  return (share) => clamp(Math.round(((share - centre) / spread - BAND_SCORES[0]) / step), 0, BAND_SCORES.length - 1);
}
