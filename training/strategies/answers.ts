/** Finds the actions that only give an item's answer, and the wrong answers that many students gave. */
import { ascending, descending, median, rollup, rollups, sum } from "d3-array";
import { type ActionTraits, actionTraits } from "../../core/actions.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import type { WrongAnswer } from "../../core/strategies/model.ts";
import { verbOf } from "../../core/strategies/trace.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { HANDFUL, type Work } from "./item-work.ts";

export interface Answers {
  /** Those that give an answer, or that only come with one. */
  actions: Set<string>;
  /** The commonest first. */
  wrong: WrongAnswer[];
}

/** One student's actions on the item itself: no tools, and no handling of the player. */
interface ItemActions extends Omit<Work, "log"> {
  actions: string[];
}

/** Actions that differ only in the answer that they give. */
type Family = ReadonlySet<string>;

/** An answer decides the mark all but this often. */
const SLIP_RATE = 0.05;
const LEAST_WRONG_ANSWER_SHARE = 0.05;
const MOST_WRONG_ANSWERS = 5;
/** "Nearly all" and "hardly any" of some students. */
const NEARLY_ALL = 0.8;
const HARDLY_ANY = 0.1;
/** Of those who make a choice, this share never change it. */
const UNCHANGED_SHARE = 2 / 3;
/** Of one answer. */
const MOST_PARTS = 20;
/** What only comes with an answer is within so many actions of it. */
const NEAR = 2;

/** Answers are known by their names, by deciding the mark or, failing both, by being a closing choice among alternatives. */
export function findAnswers(index: FeatureIndex, item: number, work: readonly Work[]): Answers {
  const traits = new Map<string, ActionTraits>();
  for (const [action, token] of index.tokenOf[item]) traits.set(action, index.tokens[token]);
  for (const { log } of work)
    for (const action of log.unknownActions ?? []) traits.set(action, actionTraits(action, index.layout.actionKinds));
  const students = work.map(({ log, ...outcome }): ItemActions => {
    let unknown = 0;
    const actions = log.tokens.map((token) => index.tokens[token].action ?? log.unknownActions?.[unknown++] ?? "");
    return { ...outcome, actions: actions.filter((action) => traits.get(action)?.kind === "item") };
  });
  const byName = Map.groupBy(
    [...traits].filter(([, { kind }]) => kind === "item").map(([action]) => action),
    (action) => traits.get(action)?.answers,
  );
  const families = namedFamilies(byName.get(true) ?? []);
  const usual = familiesOf(byName.get(false) ?? [], [seriesOf, stemOf, verbOf]).filter(
    (family) => family.size > 1 && 2 * usersOf(family, students).length > students.length,
  );
  families.push(...usual.filter((family) => decidesMark(family, students)).map((own) => lastWords(own, students)));
  if (2 * usersOf(joined(families), students).length <= students.length)
    families.push(...closingChoices(usual, students));
  const giving = joined(families);
  const telling = answerReader(families, students);
  return {
    actions: new Set([...giving, ...companionsOf(giving, students, telling)]),
    wrong: commonWrongAnswers(students, telling),
  };
}

/** An action less its last word: `book=` of `book=page4`. */
const stemOf = (action: string): string => action.replace(/(?<=[^\p{L}\p{M}\p{N}])[\p{L}\p{M}\p{N}]+$/u, "");

/** An action less the number or the letter that it ends in: `page4`, `click:optionB`, `click:b`, `B`. */
const seriesOf = (action: string): string =>
  action.replace(/(\p{N}+|(?<=\p{Ll})\p{Lu}|(?<![\p{L}\p{M}\p{N}])\p{L})$/u, "#");

/** Each way of naming a family gives its own, so an action may be in two. */
function familiesOf(actions: readonly string[], namings: ((action: string) => string | undefined)[]): Family[] {
  const all = namings.flatMap((naming) =>
    [...Map.groupBy(actions, naming)].flatMap(([name, own]) => (name === undefined ? [] : [own])),
  );
  return [...new Map(all.map((own) => [`${own.length} ${own[0]}`, new Set(own)])).values()];
}

/** `drop:a:1` and `drop:b:2` are parts of one answer. Typed text has stems without end, and is one family for each verb. */
function namedFamilies(actions: readonly string[]): Family[] {
  return [...Map.groupBy(actions, (action) => verbOf(action) ?? seriesOf(action)).values()].flatMap((own) => {
    const areParts = own.every((action) => !/[\s.,]/.test(action));
    const byStem = verbOf(own[0]) ? familiesOf(own, [stemOf]) : [new Set(own)];
    return areParts && byStem.length <= MOST_PARTS ? byStem : [new Set(own)];
  });
}

const joined = (families: readonly Family[]): Family => new Set(families.flatMap((family) => [...family]));

const usersOf = (family: Family, students: readonly ItemActions[]): ItemActions[] =>
  students.filter(({ actions }) => actions.some((action) => family.has(action)));

const shareOf = <T>(all: readonly T[], test: (own: T) => boolean): number => all.filter(test).length / all.length;

const passCount = (students: readonly ItemActions[]): number => sum(students, ({ passed }) => Number(passed));

/** Most students use the family, right or wrong, and their last one of it decides the mark. */
function decidesMark(family: Family, students: readonly ItemActions[]): boolean {
  const marked = students.filter(({ passed }) => passed !== undefined);
  const byLast = Map.groupBy(usersOf(family, marked), ({ actions }) => actions.findLast((own) => family.has(own)));
  const users = [...byLast.values()];
  const passes = sum(users, passCount);
  const failures = sum(users, (own) => own.length) - passes;
  // An action that hardly anyone else took fits its student's mark whatever that is, so those count as one.
  const rare = users.filter((own) => own.length < HANDFUL).flat();
  const slips = sum([rare, ...users.filter((own) => own.length >= HANDFUL)], (own) =>
    Math.min(passCount(own), own.length - passCount(own)),
  );
  const isUsual = 2 * passes > passCount(marked) && 2 * failures > marked.length - passCount(marked);
  return isUsual && slips < 2 * SLIP_RATE * Math.min(passes, failures);
}

/** Where one verb does everything (`click:table`, `click:yes`), the answers are those that students end on, and their drafts. */
function lastWords(family: Family, students: readonly ItemActions[]): Family {
  const takers = takersOf(students);
  const enders = Map.groupBy(students, ({ actions }) => actions.findLast((own) => family.has(own)));
  const isEnding = (action: string): boolean =>
    (enders.get(action)?.length ?? 0) > HARDLY_ANY * (takers.get(action) ?? 0);
  const isDraft = (action: string): boolean =>
    students.some(
      ({ actions }) => actions.includes(action) && actions.some((own) => own !== action && own.startsWith(action)),
    );
  return new Set(
    [...family].filter((action) => (takers.get(action) ?? 0) < HANDFUL || isEnding(action) || isDraft(action)),
  );
}

/** The families of which students take one member, once or twice, and after which they only do what everyone does. */
function closingChoices(families: readonly Family[], students: readonly ItemActions[]): Family[] {
  let choices = families.filter((family) => {
    const taken = usersOf(family, students).map(({ actions }) => actions.filter((own) => family.has(own)));
    const unchanged = shareOf(taken, (own) => new Set(own).size === 1);
    return unchanged >= UNCHANGED_SHARE && (median(taken, ({ length }) => length) as number) <= 2;
  });
  const takers = takersOf(students);
  for (let before = Number.POSITIVE_INFINITY; choices.length < before; ) {
    before = choices.length;
    const chosen = joined(choices);
    const isClosing = (action: string): boolean =>
      chosen.has(action) || (takers.get(action) ?? 0) >= NEARLY_ALL * students.length;
    choices = choices.filter((family) => {
      const closes = ({ actions }: ItemActions): boolean =>
        actions.slice(actions.findLastIndex((own) => family.has(own))).every(isClosing);
      return shareOf(usersOf(family, students), closes) >= NEARLY_ALL;
    });
  }
  return choices;
}

const takersOf = (students: readonly ItemActions[]): Map<string, number> =>
  rollup(
    students.flatMap(({ actions }) => [...new Set(actions)]),
    ({ length }) => length,
    (action) => action,
  );

/** A student's answer, or "" where their log does not say what it was. */
type AnswerReader = (student: ItemActions) => string;

/** The last action of each family, where it stands for the family's whole answer. */
function answerReader(families: readonly Family[], students: readonly ItemActions[]): AnswerReader {
  // A lone `type` does not say what the answer was, and nor does the last of several keys or ticks. A draft grows into it.
  const comesInPieces = (family: Family): boolean => {
    const inPieces = ({ actions }: ItemActions): boolean => {
      const own = actions.filter((action) => family.has(action));
      return new Set(own).size > 1 && own[own.length - 1].length <= own[0].length;
    };
    const users = usersOf(family, students);
    const passers = users.filter(({ passed }) => passed);
    return shareOf(passers.length >= HANDFUL ? passers : users, inPieces) > NEARLY_ALL;
  };
  const telling = families.filter((family) => family.size > 1 && !comesInPieces(family));
  const familyOf = new Map(telling.flatMap((family) => [...family].map((action) => [action, family])));
  return ({ actions }) => {
    const lasts = new Map(actions.filter((own) => familyOf.has(own)).map((own) => [familyOf.get(own), own]));
    return [...lasts.values()].sort().join(", ");
  };
}

/**
 * Actions next to the answer that nearly all who give some answers take, and hardly any who give the others: each option's own
 * dialog, or the feedback on it. One alone may be a step that leads to the answer, so it takes two that go with different answers.
 */
function companionsOf(giving: Family, students: readonly ItemActions[], answerOf: AnswerReader): string[] {
  const byAnswer = Map.groupBy(students, answerOf);
  byAnswer.delete("");
  const givers = [...byAnswer.values()].filter(({ length }) => length >= HANDFUL);
  const isNear = (action: string, { actions }: ItemActions): boolean =>
    actions.some(
      (own, k) => own === action && actions.slice(Math.max(0, k - NEAR), k + NEAR + 1).some((one) => giving.has(one)),
    );
  const takers = givers.map(takersOf);
  const found = [...takersOf(givers.flat()).keys()].flatMap((action) => {
    const shares = givers.map((own, answer) => (takers[answer].get(action) ?? 0) / own.length);
    if (giving.has(action) || Math.max(...shares) < NEARLY_ALL) return [];
    const taking = givers.filter((_, answer) => shares[answer] >= NEARLY_ALL).flat();
    const others = givers.filter((_, answer) => shares[answer] < NEARLY_ALL).flat();
    const isCompanion =
      shareOf(others, ({ actions }) => actions.includes(action)) <= HARDLY_ANY &&
      shareOf(taking, (student) => isNear(action, student)) >= NEARLY_ALL;
    return isCompanion ? [{ action, answers: shares.map((share) => Number(share >= NEARLY_ALL)).join("") }] : [];
  });
  return new Set(found.map(({ answers }) => answers)).size > 1 ? found.map(({ action }) => action) : [];
}

function commonWrongAnswers(students: readonly ItemActions[], answerOf: AnswerReader): WrongAnswer[] {
  const marked = students.filter(({ passed }) => passed !== undefined);
  const given = rollups(
    marked,
    (own) => ({ students: own.length, passes: passCount(own) }),
    (own) => own.choice ?? answerOf(own),
  );
  const fewest = Math.max(HANDFUL, LEAST_WRONG_ANSWER_SHARE * marked.length);
  return given
    .filter(([answer, { students, passes }]) => answer !== "" && students >= fewest && passes <= SLIP_RATE * students)
    .map(([answer, { students }]) => ({ answer, students, share: toFiveFigures(students / marked.length) }))
    .sort((a, b) => descending(a.students, b.students) || ascending(a.answer, b.answer))
    .slice(0, MOST_WRONG_ANSWERS);
}
