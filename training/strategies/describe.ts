/**
 * Puts each strategy into words. Traits that most of its students share are chosen one at a time, each the one that best
 * sets it apart from the strategies that those chosen so far do not.
 */
import { descending, greatest, sum } from "d3-array";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import type { Distinction } from "../../core/strategies/model.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import type { Trait } from "./traits.ts";

export interface Wording {
  label: string;
  description: string;
  distinctions: Distinction[];
}

const MOST_DISTINCTIONS = 4;
const MOST_IN_LABEL = 3;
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
  const claims = traits
    .flatMap((trait): Claim[] => [
      { ...trait, is: true },
      {
        ...trait,
        is: false,
        shares: trait.shares.map((share) => 1 - share),
        plainness: trait.plainness * DENIAL_PLAINNESS,
      },
    ])
    .filter(({ is, only }) => only === undefined || is === only);
  const chosen = sizes.map((_, group) => chooseClaims(claims, group, sizes.length));
  const all = chosen.map((own, group) => own.map((claim) => distinctionOf(claim, group, sizes)));
  const labels = all.map((distinctions, group) => {
    // As many phrases as it takes for the label to fit no other strategy.
    const fitsAnother = (length: number): boolean =>
      sizes.some(
        (_, other) => other !== group && chosen[group].slice(0, length).every(({ shares }) => shares[other] > 0.5),
      );
    let length = 1;
    while (length < Math.min(distinctions.length, MOST_IN_LABEL) && fitsAnother(length)) length++;
    return capitalised(phrasesOf(chosen[group].slice(0, length)).join("; "));
  });
  return all.map((distinctions, group) => ({
    label: labels.indexOf(labels[group]) < group ? `${labels[group]} (${group + 1})` : labels[group],
    description: descriptionOf(chosen[group], group),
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
      ({ is, subjects }) => !chosen.some((own) => own.is === is && subjects.every((one) => own.subjects.includes(one))),
    );
    const telling = fresh.filter((claim) => Math.max(...contrasts(claim)) >= LEAST_CONTRAST);
    const usual = telling.filter(({ shares }) => shares[group] >= USUAL_SHARE);
    const best = greatest(usual, worth) ?? greatest(chosen.length > 0 ? telling : fresh, worth);
    if (!best) break;
    chosen.push(best);
    for (let other = 0; other < groups; other++)
      confused[other] *= Math.min(1, best.shares[other] / best.shares[group]);
  }
  return [...chosen, ...habitsOf(claims, group, chosen)].slice(0, MOST_DISTINCTIONS + 1);
}

/** What else they did, which a reader needs even where the strategy is already told from the rest by what they did not. */
function habitsOf(claims: readonly Claim[], group: number, chosen: readonly Claim[]): Claim[] {
  const lead = ({ shares }: Claim): number => shares[group] - Math.min(...shares);
  const ranked = claims
    .filter((claim) => claim.shares[group] >= USUAL_SHARE && lead(claim) >= LEAST_CONTRAST)
    .sort((a, b) => descending(lead(a) * a.plainness, lead(b) * b.plainness));
  const said = [...chosen];
  for (const claim of ranked.filter(({ is, deed }) => is && deed)) {
    const isNew = !said.some((own) => own.is && claim.subjects.some((one) => own.subjects.includes(one)));
    if (isNew && (lead(claim) >= 2 * LEAST_CONTRAST || !said.some(({ is }) => is))) said.push(claim);
  }
  const howLittle = ranked.find(({ is, subjects }) => !is && subjects.includes("work"));
  if (howLittle && !said.some(({ is, subjects }) => is || subjects.includes("work"))) said.push(howLittle);
  return said.slice(chosen.length);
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

function descriptionOf(claims: readonly Claim[], group: number): string {
  const subjectOf = ({ shares }: Claim): string =>
    shares[group] >= NEARLY_ALL ? "They" : shares[group] > 0.5 ? "Most" : "Some";
  const bySubject = Map.groupBy(claims, subjectOf);
  return ["They", "Most", "Some"]
    .filter((subject) => bySubject.has(subject))
    .map((subject) => `${subject} ${joined(phrasesOf(bySubject.get(subject) ?? []))}.`)
    .join(" ");
}

/** What they did comes before what they did not, and the actions used are listed in one phrase. */
function phrasesOf(claims: readonly Claim[]): string[] {
  return [true, false].flatMap((is) => {
    const own = claims.filter((claim) => claim.is === is);
    const actions = own.flatMap(({ deed }) => (deed?.kind === "actions" ? deed.actions : []));
    const listed: Message[] =
      actions.length > 0 ? [{ code: "strategy-did", values: { deed: { kind: "actions", actions }, is } }] : [];
    const rest = own.filter(({ deed }) => deed?.kind !== "actions").map(({ message }) => message(is));
    return [...listed, ...rest].map((message) => wordMessage(message));
  });
}

/** A phrase may hold a list of its own, so the last is set off by a comma too. */
const joined = (phrases: readonly string[]): string =>
  phrases.length > 1 ? `${phrases.slice(0, -1).join(", ")}, and ${phrases.at(-1)}` : phrases[0];

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
