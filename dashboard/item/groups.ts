/** The students who have reached an item, sorted into groups by strategy and by wrong answer. */
import { actionParts } from "../../core/actions.ts";
import type { CohortItem } from "../../sdk/client/index.ts";
import type { Scene } from "../live/parts.ts";
import { type Outcome, outcomeOfMark } from "../live/standing.ts";
import type { ItemWords } from "./wording.ts";

export type Worker = CohortItem["students"][number];

export interface Group {
  name: string;
  notes: string[];
  students: Worker[];
}

/** Over half marks, as the model's pass rates are. Where nobody knows the maximum, any mark above 0. */
const isRight = ({ mark }: Worker, max = 0): boolean => mark !== undefined && mark > max / 2;

export function rightAmong(students: Worker[], max?: number): { count: number; of: number } {
  const marked = students.filter(({ mark }) => mark !== undefined);
  return { count: marked.filter((student) => isRight(student, max)).length, of: marked.length };
}

export function outcomeOfWorker({ mark, rapidGuess, skipped }: Worker, max?: number): Outcome {
  if (rapidGuess) return "rapid";
  if (skipped && !mark) return "skipped";
  return mark === undefined ? "seen" : outcomeOfMark(mark, max);
}

const largestFirst = (groups: Group[]): Group[] => groups.sort((a, b) => b.students.length - a.students.length);

/** A strategy that nobody in the class used is kept: it may be the one to teach. */
export function byStrategy({ words }: Scene<ItemWords>, { item, strategies = [], students, max }: CohortItem): Group[] {
  const groups = strategies.map((strategy) => {
    const own = students.filter((student) => student.strategy?.id === strategy.id);
    const right = rightAmong(own, max);
    const result = right.of > 0 ? [words["item.groupRight"](right)] : [];
    const notes = [
      words["item.description"]({ ...strategy, item }),
      [...result, words["item.inPast"](strategy)].join(" "),
    ];
    return { name: words["live.strategy"]({ ...strategy, item }), notes, students: own };
  });
  const unplaced = students.filter(({ strategy }) => !strategy);
  const rest = { name: words["item.unplaced"], notes: [words["item.unplacedMeans"]], students: unplaced };
  return [...largestFirst(groups), ...(unplaced.length > 0 ? [rest] : [])];
}

/** A host records the option `B`, where a log has `choose:B`. An action such as `type` does not say what the answer was. */
function answerOf(answer?: string): string | undefined {
  const [verb, ...rest] = actionParts(answer ?? "");
  if (verb === "type") return undefined;
  return verb === "choose" && rest.length > 0 ? answer?.slice("choose:".length) : answer;
}

/** `others` are those who were right, skipped it or have no mark yet. */
export function byAnswer(
  { words }: Scene<ItemWords>,
  { students, max, commonWrongAnswers = [] }: CohortItem,
): { wrong: Group[]; others: Group[] } {
  const isWrong = (student: Worker): boolean =>
    student.mark !== undefined && !isRight(student, max) && outcomeOfWorker(student, max) !== "skipped";
  const wrong = [...Map.groupBy(students.filter(isWrong), ({ answer }) => answerOf(answer))].map(([answer, own]) => {
    if (answer === undefined) return { name: words["item.unrecorded"], notes: [], students: own };
    const common = commonWrongAnswers.find((known) => answerOf(known.answer) === answer);
    return {
      name: words["item.answer"]({ answer }),
      notes: common ? [words["item.wrongInPast"](common)] : [],
      students: own,
    };
  });
  const others = Map.groupBy(
    students.filter((student) => !isWrong(student)),
    (student) => outcomeOfWorker(student, max),
  );
  return {
    wrong: largestFirst(wrong),
    others: largestFirst(
      [...others].map(([outcome, own]) => ({ name: words[`outcome.${outcome}`], notes: [], students: own })),
    ),
  };
}
