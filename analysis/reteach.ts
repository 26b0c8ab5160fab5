/**
 * The few questions that are most worth a lesson, each with its reason. The ranking is this project's own:
 *
 *     marks to win back = (SECURE − facility) · the question's maximum · students who took it
 */
import { greatest, least, max, quantile, sort, sum } from "d3-array";
import type { QuestionResult, Reteach, Standout } from "../core/cohort/analysis.ts";
import { roundFigure } from "../core/cohort/averages.ts";
import { type Message, wordMessage } from "../core/messages/index.ts";
import type { FittedCohort } from "./fit.ts";
import { facilityOf, markAt, rowsWithMark } from "./marks.ts";

const LENGTH = 5;
const LENGTH_PER_TIER = 4;
/** A question on which this share of the marks was earned does not need teaching again to a whole class. */
const SECURE = 0.7;
/** Of the most who answered any question. A low facility among fewer may be the luck of who reached it. */
const WIDELY_ANSWERED = 0.25;
const CRITICAL_Z = 2.5;
const MIN_DIFFERENCE = 0.1;
const FEWEST_FOR_THIRDS = 9;

export interface ReteachInput {
  cohort: FittedCohort;
  /** The figures for the whole cohort. */
  questions: readonly QuestionResult[];
  /** Where the model is a reference: the mark that it predicts for each student and question, laid out as the matrix is. */
  reference?: Float32Array;
}

/** One question, among the students whom the list is for. */
interface Candidate {
  question: QuestionResult;
  column: number;
  /** Those with a mark on it. */
  rows: number[];
  facility: number;
  /** The facility of similar students elsewhere. `shortfall` is how far below it these are, or 0 if that may be chance. */
  similar?: { facility: number; shortfall: number; where: "reference" | "classes" };
}

/** The cohort's list, or one for each tier. */
export function cohortReteach(input: ReteachInput): Reteach[] {
  const { students } = input.cohort.sheet;
  const tiers = [...Map.groupBy(students.keys(), (row) => students[row].tier)].filter(([tier]) => tier);
  if (tiers.length < 2) return chooseReteach(input, [...students.keys()]);
  return tiers.flatMap(([tier, rows]) =>
    chooseReteach(input, rows, [], LENGTH_PER_TIER).map((reteach) => ({ ...reteach, tier })),
  );
}

/**
 * First come the questions that went worse than for similar students, in the reference cohort or in other classes. Then
 * come those with most marks to win back before they are secure. The one with the lowest facility is always listed,
 * however few marks it carries, unless few students took it.
 */
export function chooseReteach(
  input: ReteachInput,
  students: readonly number[],
  standouts: readonly Standout[] = [],
  length: number = LENGTH,
): Reteach[] {
  const { cohort, questions } = input;
  const candidates = questions.flatMap((question, column): Candidate[] => {
    const rows = rowsWithMark(cohort.matrix, students, column);
    const own = { question, column, rows, facility: facilityOf(cohort.matrix, rows, [column]) };
    return rows.length > 0 ? [{ ...own, similar: inReference(own, input) ?? inOtherClasses(own, standouts) }] : [];
  });
  const open = candidates.filter(({ facility, similar }) => facility < SECURE || similar?.shortfall);
  const ranked = sort(
    open,
    ({ similar, question }) => -(similar?.shortfall ?? 0) * question.max,
    ({ facility, question, rows }) => -(SECURE - facility) * question.max * rows.length,
  );
  const most = max(candidates, ({ rows }) => rows.length) ?? 0;
  const hardest = least(
    open.filter(({ rows }) => rows.length >= WIDELY_ANSWERED * most),
    ({ facility }) => facility,
  );
  const others = ranked.filter((candidate) => candidate !== hardest).slice(0, length - 1);
  return ranked
    .filter((candidate) => candidate === hardest || others.includes(candidate))
    .map((candidate) => {
      const { question, facility, similar } = candidate;
      const wrongAnswer = commonestWrongAnswer(candidate, cohort);
      const reasons = reasonsFor(candidate, cohort, wrongAnswer);
      return {
        question: question.id,
        facility: roundFigure(facility),
        ...(similar && { expectedFacility: roundFigure(similar.facility) }),
        marksLost: roundFigure((1 - roundFigure(facility)) * question.max),
        ...(wrongAnswer && { wrongAnswer }),
        reasons,
        reason: reasons.map((reason) => wordMessage(reason)).join(" "),
      };
    });
}

/** A share's variance is at most p(1 − p). */
function inReference({ question, column, rows, facility }: Candidate, input: ReteachInput): Candidate["similar"] {
  const { reference, questions, cohort } = input;
  if (!reference || !cohort.items[column]) return undefined;
  const expected = sum(rows, (row) => reference[row * questions.length + column]) / rows.length / question.max;
  const noise = Math.sqrt((expected * (1 - expected)) / rows.length);
  const isClear = expected - facility > Math.max(MIN_DIFFERENCE, CRITICAL_Z * noise);
  return { facility: expected, shortfall: isClear ? expected - facility : 0, where: "reference" };
}

function inOtherClasses({ question, facility }: Candidate, standouts: readonly Standout[]): Candidate["similar"] {
  const { expected = 0 } = standouts.find(({ kind, id }) => kind === "question" && id === question.id) ?? {};
  return expected > facility ? { facility: expected, shortfall: expected - facility, where: "classes" } : undefined;
}

/** Only where one leads, and more than one student gave it. */
function commonestWrongAnswer({ question, column, rows }: Candidate, cohort: FittedCohort): Reteach["wrongAnswer"] {
  if (!question.options) return undefined;
  const counts = new Map<string, number>();
  for (const row of rows) {
    if (markAt(cohort.matrix, row, column) === question.max) continue;
    const chosen = cohort.sheet.students[row].choices?.[column];
    if (chosen) counts.set(chosen, (counts.get(chosen) ?? 0) + 1);
  }
  const [option, count] = greatest(counts, ([, each]) => each) ?? ["", 0];
  const isTied = [...counts.values()].filter((each) => each === count).length > 1;
  return count > 1 && !isTied ? { option, share: roundFigure(count / rows.length) } : undefined;
}

function reasonsFor(candidate: Candidate, cohort: FittedCohort, wrongAnswer: Reteach["wrongAnswer"]): Message[] {
  const { question, column, rows, similar } = candidate;
  const { likelyKey } = question;
  if (likelyKey !== undefined) return [{ code: "reteach-check-key", values: { likelyKey } }];
  const zeros = sum(rows, (row) => Number(markAt(cohort.matrix, row, column) === 0)) / rows.length;
  const blanks = sum(rows, (row) => Number(cohort.sheet.students[row].marks[column] === "blank")) / rows.length;
  const wrong: Message[] = wrongAnswer ? [{ code: "reteach-wrong-answer", values: wrongAnswer }] : [];
  if (question.zeroRate === 1) return [{ code: "reteach-nobody-scored", values: {} }, ...wrong];
  const shares = { zeros: roundFigure(zeros), ...(blanks >= MIN_DIFFERENCE && { blanks: roundFigure(blanks) }) };
  const start: Message[] = [{ code: "reteach-scored-nothing", values: shares }, ...wrong];
  if (question.checkMarking) return [...start, { code: "reteach-check-marking", values: {} }];
  if (!similar?.shortfall) return [...start, ...(zeros < 1 ? whoNeedsIt(candidate, cohort) : [])];
  return [
    ...start,
    { code: "reteach-similar", values: { where: similar.where, facility: roundFigure(similar.facility) } },
  ];
}

function whoNeedsIt({ column, rows }: Candidate, { matrix, scores }: FittedCohort): Message[] {
  const abilityOf = (row: number): number => scores[row]?.ability ?? Number.NaN;
  const abilities = rows.map(abilityOf).filter(Number.isFinite);
  if (abilities.length < FEWEST_FOR_THIRDS) return [];
  const cut = quantile(abilities, 2 / 3) as number;
  const facilityWhere = (counts: (ability: number) => boolean): number =>
    facilityOf(
      matrix,
      rows.filter((row) => counts(abilityOf(row))),
      [column],
    );
  const top = facilityWhere((ability) => ability >= cut);
  const rest = facilityWhere((ability) => ability < cut);
  if (Number.isNaN(rest)) return [];
  const code = top < 0.5 ? "reteach-for-everyone" : top >= SECURE ? "reteach-strongest-can" : "reteach-by-third";
  return [{ code, values: { top: roundFigure(top), rest: roundFigure(rest) } }];
}
