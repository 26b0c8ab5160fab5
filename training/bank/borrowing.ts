/**
 * Priors for items with few marks or none, from the bank, their family and their earlier version. An item's facility p is
 *
 *   p = the bank's mean + the family's effect + its own,  with variances τ² between and σ² within families
 *
 * which are estimated from the bank by empirical Bayes. A prior's curve is the average of the curves that it borrows from,
 * weighted as in that model. An average of curves is flatter than each, and is the right chance of a mark on an item whose
 * place is unknown, so such an item moves ability only as far as it should. The prior counts for as many students as would
 * pin p down equally well.
 */
import { group, mean, sum } from "d3-array";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import { STANDARD } from "../../core/marks/irt.ts";
import { type IrtItem, type ItemCurve, type MarkedItem, maxMark } from "../../core/marks/model.ts";
import { type Normal, pool } from "../marks/empirical-bayes.ts";
import { withAsymptote } from "../marks/guessing.ts";
import { guessingPriorOf, USUAL_SLOPES } from "../marks/irt-fit.ts";
import { movement, stepItem } from "../marks/irt-m-step.ts";
import { countTable, mixPseudoStudents, type PseudoStudents, pseudoStudents } from "../marks/item-prior.ts";

export interface Loan {
  from: "earlierVersion" | "family" | "bank";
  /** One student in all. */
  curve: PseudoStudents;
  students: number;
}

/** Undefined where there is nothing to borrow from. */
export type Lend = (item: MarkedItem, earlierVersion?: ItemCurve) => Loan | undefined;

interface Lender {
  item: IrtItem;
  curve: PseudoStudents;
  facility: number;
}

/** Of facilities, until the bank shows its own. */
const USUAL_ITEMS: Normal = { mean: 0.55, sd: 0.2 };
const USUAL_WITHIN_FAMILY: Normal = { mean: 0, sd: 0.08 };
/** An edit moves an item's facility by about this much, and the earlier version has this share of the prior's curve. */
const EDIT = { sd: 0.13, weight: 0.8 };
/** However alike a family's items are, the next may not be. */
const MOST_STUDENTS = 4 * FEW_STUDENTS;

/** @param items The calibrated items, on a scale with mean 0 and SD 1. */
export function lendingFrom(items: readonly IrtItem[]): Lend {
  const lenders = items.filter(({ students, slope }) => students > 0 && slope > 0).map(asLender);
  if (lenders.length === 0) return () => undefined;
  const markVariance = Math.max(0.01, mean(lenders, ({ curve }) => varianceGivenAbility(curve)) as number);
  const noise = ({ item }: Lender): number => markVariance / item.students;
  const families = group(lenders, ({ item }) => item.family);
  families.delete(undefined);
  const measured = lenders.map((lender) => ({ value: lender.facility, variance: noise(lender) }));
  const total = pool(measured, USUAL_ITEMS).sd ** 2;
  const within = Math.min(0.99 * total, varianceWithin([...families.values()], noise));
  const summed = (some: Lender[], variance: number): { curve: PseudoStudents; weight: number } => {
    const parts = some.map((lender) => [lender.curve, 1 / (variance + noise(lender))] as const);
    return { curve: mixPseudoStudents(parts), weight: sum(parts, ([, weight]) => weight) };
  };
  const ofBank = summed(lenders, total);
  const ofMaximum = new Map(
    Array.from(
      group(lenders, ({ item }) => maxMark(item)),
      ([max, some]) => [max, summed(some, total)],
    ),
  );
  const ofFamily = new Map(Array.from(families, ([family, some]) => [family, summed(some, within)]));
  const byId = new Map(lenders.map((lender) => [lender.item.id, lender]));

  return (item, earlierVersion) => {
    const bank = ofMaximum.get(maxMark(item)) ?? ofBank;
    const family = ofFamily.get(item.family);
    const self = byId.get(item.id);
    const ownWeight = family && self ? 1 / (within + noise(self)) : 0;
    const siblingsWeight = (family?.weight ?? 0) - ownWeight;
    const bankWeight = 1 / (total - within);
    const weight = siblingsWeight + bankWeight;
    const parts: [PseudoStudents, number][] = [[bank.curve, bankWeight / weight / bank.weight]];
    if (family) parts.push([family.curve, 1 / weight]);
    // An item's own marks are in its likelihood, so they are taken back out of its family.
    if (family && self) parts.push([self.curve, -ownWeight / weight]);
    const curve = mixPseudoStudents(parts);
    if (earlierVersion) {
      const edited = mixPseudoStudents([
        [pseudoStudents(earlierVersion, STANDARD), EDIT.weight],
        [curve, 1 - EDIT.weight],
      ]);
      return { from: "earlierVersion", curve: edited, students: markVariance / EDIT.sd ** 2 };
    }
    const students = Math.min(MOST_STUDENTS, markVariance / (within + 1 / weight));
    return { from: siblingsWeight > 0 ? "family" : "bank", curve, students };
  };
}

function asLender(item: IrtItem): Lender {
  const curve = pseudoStudents(item, STANDARD);
  return { item, curve, facility: sum(curve.marks, ({ share, counts }) => share * sum(counts)) };
}

/** Of a mark, as a share of the maximum. */
function varianceGivenAbility({ thetas, marks }: PseudoStudents): number {
  return sum(thetas, (_, node) => {
    const moment = (power: number): number => sum(marks, ({ share, counts }) => counts[node] * share ** power);
    return moment(2) - moment(1) ** 2 / moment(0);
  });
}

/** From each item's gap to its family's mean, scaled so that its variance is σ². */
function varianceWithin(families: readonly Lender[][], noise: (lender: Lender) => number): number {
  const gaps = families.flatMap((members) => {
    const size = members.length;
    if (size < 2) return [];
    const centre = mean(members, ({ facility }) => facility) as number;
    const familyNoise = mean(members, noise) as number;
    return members.map((member) => ({
      value: (member.facility - centre) * Math.sqrt(size / (size - 1)),
      variance: ((size - 2) * noise(member) + familyNoise) / (size - 1),
    }));
  });
  return pool(gaps, USUAL_WITHIN_FAMILY).sd ** 2;
}

/** Enough pseudo-students that the priors which every item has only smooth the curve. */
const STUDENTS_TO_FIT = 200;
const MAX_STEPS = 30;

/** An item with no marks, with the curve nearest to what it borrows. With nothing to borrow, it says nothing of ability. */
export function unmarkedItem(item: MarkedItem, loan: Loan | undefined): IrtItem {
  const flat: IrtItem = { ...item, slope: 0, intercepts: item.scoreValues.map(() => 0), students: 0 };
  if (!loan) return flat;
  let fitted = item.options && item.scoreValues.length === 2 ? withAsymptote(flat) : flat;
  const groups = [mixPseudoStudents([[loan.curve, STUDENTS_TO_FIT]])];
  const own = { groups, students: STUDENTS_TO_FIT, ...countTable(groups, item.scoreValues) };
  const none = new Float64Array(0);
  const noMarks = item.scoreValues.map(() => none);
  for (let step = 0, moved = 1; step < MAX_STEPS && moved > 1e-3; step++) {
    const next = stepItem(fitted, noMarks, none, { slope: USUAL_SLOPES, guessing: guessingPriorOf(item), own }, 1).item;
    moved = movement(fitted, next);
    fitted = next;
  }
  return { ...fitted, source: loan.from };
}
