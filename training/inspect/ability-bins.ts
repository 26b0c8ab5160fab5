/** Sums over students in narrow bins of ability, so that memory does not grow with the cohort. Bands are runs of bins. */
import { sum } from "d3-array";
import type { AbilityDistribution } from "../../core/marks/model.ts";
import { clamp } from "../../core/maths.ts";

/** In SDs of ability. */
const BIN_WIDTH = 0.1;
const BINS_A_SIDE = 35;

export type Sums<Name extends string> = Record<Name | "students" | "ability", number>;

/** By the bin's number. Only bins that hold a student are present. */
export type AbilityBins<Name extends string> = Map<number, Sums<Name>>;

export const binOf = (ability: number, { mean, sd }: AbilityDistribution): number =>
  clamp(Math.round((ability - mean) / sd / BIN_WIDTH), -BINS_A_SIDE, BINS_A_SIDE) + BINS_A_SIDE;

/** Keeps `sums` itself where the bin is new. */
export function addToBin<Name extends string>(bins: AbilityBins<Name>, bin: number, sums: Sums<Name>): void {
  const total = bins.get(bin);
  if (total) addSums(total, sums);
  else bins.set(bin, sums);
}

function addSums<Name extends string>(total: Sums<Name>, more: Sums<Name>): Sums<Name> {
  for (const name in more) total[name as Name] += more[name as Name];
  return total;
}

export interface Band<Name extends string> {
  bins: number[];
  sums: Sums<Name>;
}

/** At most `most` bands of about equal size, weakest first, each of at least `fewest` students. */
export function bandsOf<Name extends string>(bins: AbilityBins<Name>, most: number, fewest: number): Band<Name>[] {
  const students = sum(bins.values(), (sums) => sums.students);
  const count = Math.min(most, Math.floor(students / fewest));
  if (count === 0) return [];
  const bands: Band<Name>[] = [];
  let below = 0;
  let place = -1;
  for (const [bin, sums] of [...bins].sort(([a], [b]) => a - b)) {
    const ownPlace = Math.floor((count * (below + sums.students / 2)) / students);
    const last = bands.at(-1);
    if (last && (ownPlace === place || last.sums.students < fewest || students - below < fewest)) {
      last.bins.push(bin);
      addSums(last.sums, sums);
    } else bands.push({ bins: [bin], sums: { ...sums } });
    place = ownPlace;
    below += sums.students;
  }
  return bands;
}

/** Three decimals are more than a chart or a percentage shows, and keep the card small. */
export const rounded = (value: number): number => Math.round(1000 * value) / 1000 || 0;
