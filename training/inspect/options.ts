/** Who chose each option of a multiple-choice item. Answers that students may have typed are never kept. */
import { ascending, sort, sum } from "d3-array";
import { BAND_SCORES, likelierKey } from "../../core/cohort/wrong-key.ts";
import { clamp } from "../../core/maths.ts";
import { type ObservedItem, type ObservedOption, SMALLEST_CELL } from "../../core/observed.ts";
import { type AbilityBins, addToBin, bandsOf, rounded } from "./ability-bins.ts";

export interface OptionTally {
  students: number;
  passes: number;
  /** Those whose ability on the other items is known. */
  bins: AbilityBins<never>;
}

const MOST_OPTIONS = 12;
/** `B`, `12` or `A+C`: a label from the item, whatever else was given. */
const LABEL = /^(\p{L}|\d{1,2})(\+(\p{L}|\d{1,2}))*$/u;
/** Typed answers have a long tail. Options in words are kept only where the common ones cover this share of answers. */
const COVERED_IF_FIXED = 0.95;
/** Where several options are ticked, the last one does not decide the mark, and counting it would mislead. */
const AGREEMENT_WITH_MARK = 0.9;

export function describeOptions(
  tallies: ReadonlyMap<string, OptionTally>,
): Pick<ObservedItem, "options" | "choosers" | "likelyKey"> {
  const choosers = sum(tallies.values(), ({ students }) => students);
  const common = sort(
    [...tallies].filter(([, { students }]) => students >= SMALLEST_CELL),
    ([, { students }]) => -students,
    ([option]) => option,
  ).slice(0, MOST_OPTIONS);
  const isFixedList =
    common.every(([option]) => /^\p{L}/u.test(option) && LABEL.test(option)) ||
    sum(common, ([, { students }]) => students) >= COVERED_IF_FIXED * choosers;
  const decidesMark = common.every(
    ([, { students, passes }]) => Math.max(passes, students - passes) >= AGREEMENT_WITH_MARK * students,
  );
  if (common.length === 0 || !isFixedList || !decidesMark) return {};

  const everyone: AbilityBins<never> = new Map();
  for (const { bins } of tallies.values()) for (const [bin, sums] of bins) addToBin(everyone, bin, { ...sums });
  const thirds = bandsOf(everyone, 3, SMALLEST_CELL);
  const shareOfThird = (own: AbilityBins<never>, third: number): number | undefined => {
    if (thirds.length < 3) return undefined;
    const chose = sum(thirds[third].bins, (bin) => own.get(bin)?.students);
    return chose < SMALLEST_CELL ? undefined : rounded(chose / thirds[third].sums.students);
  };
  const listed = common.toSorted(([a], [b]) => a.length - b.length || ascending(a, b));
  const options = listed.map(([option, { students, passes, bins }]): ObservedOption => {
    const placed = sum(bins.values(), (sums) => sums.students);
    return {
      option,
      students,
      isKey: passes > students / 2 || undefined,
      ability: placed < SMALLEST_CELL ? undefined : rounded(sum(bins.values(), (sums) => sums.ability) / placed),
      ofWeakest: shareOfThird(bins, 0),
      ofStrongest: shareOfThird(bins, 2),
    };
  });
  return { options, choosers, likelyKey: likelyKeyOf(tallies, options, everyone) };
}

/** The key may be an option that too few chose to be listed. Only a listed one can be named in its place. */
function likelyKeyOf(
  tallies: ReadonlyMap<string, OptionTally>,
  listed: readonly ObservedOption[],
  everyone: AbilityBins<never>,
): string | undefined {
  const all = [...everyone.values()];
  const placed = sum(all, ({ students }) => students);
  const centre = sum(all, ({ ability }) => ability) / placed;
  const sd = Math.sqrt(sum(all, ({ students, ability }) => students * (ability / students - centre) ** 2) / placed);
  if (!(sd > 0)) return undefined;
  const step = BAND_SCORES[1] - BAND_SCORES[0];
  const countsOf = (chosen: readonly OptionTally[]): number[] => {
    const counts = BAND_SCORES.map(() => 0);
    for (const { students, ability } of chosen.flatMap(({ bins }) => [...bins.values()])) {
      const z = (ability / students - centre) / sd;
      counts[clamp(Math.round((z - BAND_SCORES[0]) / step), 0, counts.length - 1)] += students;
    }
    return counts;
  };
  const distractors = listed.filter(({ isKey }) => !isKey).map(({ option }) => option);
  const likelier = likelierKey(
    countsOf([...tallies.values()].filter(({ students, passes }) => passes > students / 2)),
    distractors.map((option) => countsOf([tallies.get(option) as OptionTally])),
  );
  return likelier === undefined ? undefined : distractors[likelier];
}
