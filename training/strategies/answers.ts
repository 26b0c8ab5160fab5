/** Finds the actions that only give an item's answer, and the wrong answers that many students gave. */
import { ascending, descending, rollups, sum } from "d3-array";
import { actionParts } from "../../core/actions.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import type { WrongAnswer } from "../../core/strategies/model.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { HANDFUL, type Work } from "./item-work.ts";

/** An answer decides the mark all but this often. */
const SLIP_RATE = 0.05;
const LEAST_WRONG_ANSWER_SHARE = 0.05;
const MOST_WRONG_ANSWERS = 5;

/**
 * The item's tokens that give an answer: those named so, and any family of them (`pick:A`, `pick:B`) that most students
 * use, right or wrong, and whose last one decides the mark.
 */
export function answerTokens(index: FeatureIndex, item: number, work: readonly Work[]): Set<number> {
  const tokens = [...index.tokenOf[item].values()];
  const named = tokens.filter((token) => index.tokens[token].answers);
  const unnamed = tokens.filter((token) => index.tokens[token].kind === "item" && !index.tokens[token].answers);
  const families = [...Map.groupBy(unnamed, (token) => index.tokens[token].family)];
  const deciding = families.filter(([family, own]) => own.length > 1 && decidesMark(index, family, work));
  return new Set([...named, ...deciding.flatMap(([, own]) => own)]);
}

function decidesMark(index: FeatureIndex, family: number, work: readonly Work[]): boolean {
  const marked = work.filter(({ passed }) => passed !== undefined);
  const byLast = Map.groupBy(marked, ({ log }) =>
    log.tokens.findLast((token) => index.tokens[token].family === family),
  );
  byLast.delete(undefined);
  const users = [...byLast.values()];
  const passes = sum(users, passCount);
  const failures = sum(users, (own) => own.length) - passes;
  const slips = sum(users, (own) => Math.min(passCount(own), own.length - passCount(own)));
  const isUsual = 2 * passes > passCount(marked) && 2 * failures > marked.length - passCount(marked);
  return isUsual && slips < 2 * SLIP_RATE * Math.min(passes, failures);
}

const passCount = (work: readonly Work[]): number => sum(work, ({ passed }) => Number(passed));

export function commonWrongAnswers(
  index: FeatureIndex,
  answers: ReadonlySet<number>,
  work: readonly Work[],
): WrongAnswer[] {
  const marked = work.filter(({ passed }) => passed !== undefined);
  // An action with no parts, such as `type`, does not say what the answer was.
  const telling = new Set([...answers].filter((token) => actionParts(index.tokens[token].action ?? "").length > 1));
  const loggedAnswer = ({ log }: Work): string => {
    const lastOfFamily = new Map<number, string | undefined>();
    for (const token of log.tokens)
      if (telling.has(token)) lastOfFamily.set(index.tokens[token].family, index.tokens[token].action);
    return [...lastOfFamily.values()].sort().join(", ");
  };
  const given = rollups(
    marked,
    (own) => ({ students: own.length, passes: passCount(own) }),
    (own) => own.choice ?? (telling.size > 1 ? loggedAnswer(own) : ""),
  );
  const fewest = Math.max(HANDFUL, LEAST_WRONG_ANSWER_SHARE * marked.length);
  return given
    .filter(([answer, { students, passes }]) => answer !== "" && students >= fewest && passes <= SLIP_RATE * students)
    .map(([answer, { students }]) => ({ answer, students, share: toFiveFigures(students / marked.length) }))
    .sort((a, b) => descending(a.students, b.students) || ascending(a.answer, b.answer))
    .slice(0, MOST_WRONG_ANSWERS);
}
