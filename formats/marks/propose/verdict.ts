/** Takes the best reading of the columns, unless the sheet contradicts it or another comes near. */
import { extent, least } from "d3-array";
import type { Message } from "../../../core/messages/index.ts";
import { saysOnlyTotal } from "../hints.ts";
import { answersDoubt, startAtOne } from "./answers.ts";
import { type Candidates, isHeadedAsTotal, namedColumns } from "./candidates.ts";
import {
  deductionsDoubt,
  isMarkedByOtherKey,
  mayBeResult,
  nearTie,
  partialSumDoubt,
  ruleDoubt,
  tooFewRows,
} from "./doubts.ts";
import { type ColumnProfile, hasScores } from "./profile.ts";
import { proofOf, type Reading } from "./readings.ts";
import { profilesOf } from "./relations.ts";
import { shadowsSum } from "./total-rules.ts";

export interface Verdict {
  questions: ColumnProfile[];
  totals: ColumnProfile[];
  /** Whether the sheet's own arithmetic vouches for the questions. */
  isProved: boolean;
  notes: Message[];
  /** Why this reading must not be used until someone has confirmed it. */
  doubt?: Message;
}

export function verdictOn(candidates: Candidates, readings: readonly Reading[]): Verdict {
  const { grid, columns, pattern, open } = candidates;
  const [best] = readings;
  const chosen = profilesOf(best?.questions ?? []);
  const letters = columns.filter(
    ({ kind, hint, distinct, filled }) => kind === "letters" && !hint && distinct < filled,
  );
  const proof = best ? proofOf(best) : [];
  const isProved = proof.length > 0;
  // Whether options have a key is settled later, when any bank has been matched.
  const areOptions = pattern.length === 0 && !isProved && letters.length > Math.max(2, chosen.length);
  if (!best || areOptions || (!isProved && chosen.some(({ kind }) => kind === "letters")))
    return { questions: [...(areOptions ? letters : []), ...chosen], totals: [], isProved, notes: [] };

  // An overall total may take in other papers' totals, which are not questions of this one.
  const broughtIn = pattern.length > 0 ? chosen.filter((each) => !pattern.includes(each) && isHeadedAsTotal(each)) : [];
  const [first = 0, last = columns.length] = extent(chosen.filter(hasScores), ({ column }) => column);
  // A sum cannot show whether a column of zeros is in it, so its place must.
  const standsAmong = ({ column }: ColumnProfile): boolean =>
    columns.slice(Math.min(column, last), Math.max(column, first)).every((each) => open.includes(each));
  const questions = chosen.filter(
    (column) =>
      !broughtIn.includes(column) &&
      (!isProved || hasScores(column) || pattern.includes(column) || column.max !== undefined || standsAmong(column)),
  );
  const explained = new Map(best.explanations.map(({ column, kind }) => [column.profile, kind]));
  const unexplainedTotals = columns.filter(
    (column) => !chosen.includes(column) && (explained.get(column) ?? "aside") === "aside" && isHeadedAsTotal(column),
  );
  // Too few totals to prove or contradict anything are still checked, each against its row.
  const isTooFew = ({ filled, distinct }: ColumnProfile): boolean => filled <= 2 || distinct <= 1;
  const contradicting = [
    ...unexplainedTotals.filter((total) => !isProved && !isTooFew(total) && saysOnlyTotal(total.heading)),
    ...columns.filter((column) => !chosen.includes(column) && isMarkedByOtherKey(column, best, candidates)),
    ...profilesOf(best.unexplained.filter((column) => !isProved && mayBeResult(column) && shadowsSum(column, best))),
  ];
  const named = (some: readonly ColumnProfile[]): ReturnType<typeof namedColumns> => namedColumns(grid, some);
  const doubt: Message | undefined =
    (isProved && questions.length > 1 ? undefined : answersDoubt(candidates, questions)) ??
    (isProved ? undefined : deductionsDoubt(candidates, best)) ??
    ruleDoubt(candidates, readings, proof) ??
    partialSumDoubt(candidates, best, proof) ??
    (contradicting.length > 0
      ? {
          code: "total-contradicts",
          values: { place: grid.place, total: named(contradicting)[0], columns: named(questions) },
        }
      : (nearTie(candidates, readings, isProved) ?? tooFewRows(candidates, best, proof)));

  const notes: Message[] = [];
  const isInProportion = proof[0]?.kind === "proportion";
  if (isInProportion)
    notes.push({ code: "total-in-proportion", values: { total: named([proof[0].column.profile])[0] } });
  if (!isProved) notes.push(...unprovedNotes(candidates, best));
  const exact = isInProportion || broughtIn.length > 0 ? [] : profilesOf(proof.map(({ column }) => column));
  const totals = isProved ? exact : doubt ? unexplainedTotals : unexplainedTotals.filter(isTooFew);
  return { questions, totals, isProved, notes, doubt };
}

/** Without a total, the user is told of each column that was taken or left on lesser grounds. */
function unprovedNotes({ grid, pattern, open }: Candidates, { questions, explanations }: Reading): Message[] {
  const chosen = profilesOf(questions);
  const notes: Message[] = startAtOne(chosen) ? [{ code: "marks-without-zeros", values: {} }] : [];
  if (pattern.length === 0) {
    const weakest = least(questions, ({ odds }) => odds) ?? questions[0];
    if (chosen.length > 1 && chosen.some(({ max }) => max === undefined))
      notes.push({ code: "columns-unproved", values: { columns: namedColumns(grid, [weakest.profile]) } });
    const workedOut = profilesOf(explanations.map(({ column }) => column)).filter((column) => open.includes(column));
    for (const total of namedColumns(grid, workedOut)) notes.push({ code: "total-weighted", values: { total } });
    return notes;
  }
  const added = chosen.filter((column) => !pattern.includes(column));
  const left = open.filter(
    (column) => !chosen.includes(column) && !pattern.includes(column) && column.max !== undefined,
  );
  if (added.length > 0) notes.push({ code: "columns-added", values: { columns: namedColumns(grid, added) } });
  if (left.length > 0) notes.push({ code: "columns-out-of-pattern", values: { columns: namedColumns(grid, left) } });
  return notes;
}
