/**
 * Puts each strategy into words. Traits that most of its students share are chosen one at a time, each the one that best
 * sets it apart from the strategies that those chosen so far do not.
 */
import { greatest, sum } from "d3-array";
import { wordMessage } from "../../core/messages/index.ts";
import type { Distinction } from "../../core/strategies/model.ts";
import { formatList } from "../../core/text.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import type { Trait } from "./traits.ts";

export interface Wording {
  label: string;
  description: string;
  distinctions: Distinction[];
}

const MOST_DISTINCTIONS = 4;
/** A trait describes a strategy where this share of its students have it. Failing that, any trait may, with its share. */
const USUAL_SHARE = 0.7;
/** What is said of this share of a strategy's students is said with no "most". */
const NEARLY_ALL = 0.9;
/** A trait earns its place by ruling out so much of some other strategy. */
const LEAST_CONTRAST = 0.25;
/** What students did tells a reader more than what they did not. */
const DENIAL_PLAINNESS = 0.75;

interface Claim extends Trait {
  is: boolean;
}

/** `sizes` has each group's number of students. */
export function describeGroups(traits: readonly Trait[], sizes: readonly number[]): Wording[] {
  const claims = traits.flatMap((trait): Claim[] => [
    { ...trait, is: true },
    {
      ...trait,
      is: false,
      shares: trait.shares.map((share) => 1 - share),
      plainness: trait.plainness * DENIAL_PLAINNESS,
    },
  ]);
  const chosen = sizes.map((_, group) => chooseClaims(claims, group, sizes.length));
  const all = chosen.map((own, group) => own.map((claim) => distinctionOf(claim, group, sizes)));
  const labels = all.map((distinctions, group) => {
    // As many phrases as it takes for the label to fit no other strategy.
    const fitsAnother = (length: number): boolean =>
      sizes.some(
        (_, other) => other !== group && chosen[group].slice(0, length).every(({ shares }) => shares[other] > 0.5),
      );
    let length = 1;
    while (length < distinctions.length && fitsAnother(length)) length++;
    const phrases = distinctions.slice(0, length).map(({ text }) => text);
    return capitalised(phrases.join("; "));
  });
  return all.map((distinctions, group) => ({
    label: labels.indexOf(labels[group]) < group ? `${labels[group]} (${group + 1})` : labels[group],
    description: descriptionOf(distinctions),
    distinctions,
  }));
}

function chooseClaims(claims: readonly Claim[], group: number, groups: number): Claim[] {
  const chosen: Claim[] = [];
  // How much of each other group the claims so far would also describe.
  const confused = Array.from({ length: groups }, (_, other): number => (other === group ? 0 : 1));
  const contrasts = ({ shares }: Claim): number[] =>
    confused.map((left, other) => left * Math.max(0, shares[group] - shares[other]));
  const worth = (claim: Claim): number => sum(contrasts(claim)) * claim.plainness * claim.shares[group];
  while (chosen.length < MOST_DISTINCTIONS) {
    const fresh = claims.filter(
      ({ subjects }) => !chosen.some((own) => subjects.every((one) => own.subjects.includes(one))),
    );
    const telling = fresh.filter((claim) => Math.max(...contrasts(claim)) >= LEAST_CONTRAST);
    const usual = telling.filter(({ shares }) => shares[group] >= USUAL_SHARE);
    const best = greatest(usual, worth) ?? greatest(chosen.length > 0 ? telling : fresh, worth);
    if (!best) break;
    chosen.push(best);
    for (let other = 0; other < groups; other++)
      confused[other] *= Math.min(1, best.shares[other] / best.shares[group]);
  }
  // What else they did, which a reader needs although the strategy is already told from the rest.
  const lead = ({ shares }: Claim): number => shares[group] - Math.min(...shares);
  const habits = claims.filter((claim) => claim.is && claim.plainness >= 1 && claim.shares[group] >= USUAL_SHARE);
  for (const habit of habits
    .filter((claim) => lead(claim) >= 0.5)
    .sort((a, b) => lead(b) * b.plainness - lead(a) * a.plainness)) {
    const isSaid = chosen.some((own) => own.is && habit.subjects.some((one) => own.subjects.includes(one)));
    if (!isSaid && chosen.length < MOST_DISTINCTIONS) chosen.push(habit);
  }
  return chosen;
}

function distinctionOf({ message, is, shares }: Claim, group: number, sizes: readonly number[]): Distinction {
  const others = sum(sizes) - sizes[group];
  const amongOthers = sum(sizes, (size, other) => (other === group ? 0 : size * shares[other]));
  return {
    message: message(is),
    text: wordMessage(message(is)),
    share: toFiveFigures(shares[group]),
    shareOfOthers: toFiveFigures(amongOthers / others),
  };
}

function descriptionOf(distinctions: readonly Distinction[]): string {
  const subjectOf = ({ share }: Distinction): string => (share >= NEARLY_ALL ? "They" : share > 0.5 ? "Most" : "Some");
  return ["They", "Most", "Some"]
    .map((subject) => ({ subject, own: distinctions.filter((one) => subjectOf(one) === subject) }))
    .filter(({ own }) => own.length > 0)
    .map(({ subject, own }) => `${subject} ${formatList(own.map(({ text }) => text))}.`)
    .join(" ");
}

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
