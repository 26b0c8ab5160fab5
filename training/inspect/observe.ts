/** The figures that the report needs and the models do not hold, from one pass over the marks and events that there are. */
import { greatest, mean, sum } from "d3-array";
import type { ActionKinds } from "../../core/actions.ts";
import { MIN_ITEMS_FOR_THETA } from "../../core/assemble.ts";
import { hasLog, type LabelledAttempt } from "../../core/attempt.ts";
import { type Ignored, withoutIgnored } from "../../core/logs/ignored.ts";
import { type ItemLog, splitByItem } from "../../core/logs/item-logs.ts";
import { type FeatureIndex, type FeatureLayout, indexLayout } from "../../core/logs/layout.ts";
import { type ItemCurves, tabulateCurves } from "../../core/marks/curves.ts";
import { isPass, type MatrixItem } from "../../core/marks/matrix.ts";
import type { IrtModel } from "../../core/marks/model.ts";
import { addMark, type Posterior, posteriorOf } from "../../core/marks/posterior.ts";
import { type ObservedCohort, type ObservedItem, SMALLEST_CELL } from "../../core/observed.ts";
import { ownValue } from "../../core/own-value.ts";
import { inStudentOrder } from "../fit-models.ts";
import { fitLayout } from "../logs/fit-layout.ts";
import { largestGroups } from "../marks/groups.ts";
import { type AbilityBins, addToBin, bandsOf, binOf, rounded } from "./ability-bins.ts";
import { describeMarks, describePartialCredit, type MarkBins, markTerms } from "./marks.ts";
import { describeOptions, type OptionTally } from "./options.ts";
import { addWork, describeWork, isRapidGuess, noWork, type WorkTally } from "./work.ts";

export interface ObservedBy {
  /** Every marked item, with its maximum. */
  items: readonly MatrixItem[];
  marks?: IrtModel;
  /** Where there is none, as when logs came with no outcomes, one is fitted under the two rules that follow. */
  layout?: FeatureLayout;
  ignored?: Ignored;
  actionKinds?: ActionKinds;
}

interface ItemTally {
  /** Attempts come in order of student, so this is enough to count each once. */
  lastStudent?: string;
  students: number;
  earned: number;
  /** Students by their mark. */
  marks: Map<number, number>;
  bins: MarkBins;
  options: Map<string, OptionTally>;
  work: WorkTally;
}

/** Ability from marks. Absent where there are too few items to tell it. */
interface AbilityScale {
  model: IrtModel;
  thetas: Float64Array;
  logPrior: Float64Array;
  curvesOf: ReadonlyMap<string, ItemCurves>;
}

interface MarkedStudent {
  group?: string;
  earned: number;
  ability?: number;
  variance?: number;
}

const CHOOSE = "choose:";
const PRECISION_BANDS = 15;

export function observeCohort(
  attempts: readonly LabelledAttempt[],
  { items, marks, layout, ignored, actionKinds }: ObservedBy,
): ObservedCohort {
  const known = new Map(items.map((item) => [item.id, item]));
  const ordered = inStudentOrder(attempts);
  const index = layout
    ? indexLayout(layout)
    : attempts.some(hasLog)
      ? fitLayout(ordered, ignored, actionKinds)
      : undefined;
  const scale = marks && marks.items.length >= MIN_ITEMS_FOR_THETA ? abilityScale(marks, attempts) : undefined;
  const tallies = new Map<string, ItemTally>();
  const students = new Map<string, MarkedStudent>();
  for (const attempt of ordered) {
    const logs = logsByItem(index, attempt);
    const marked = new Map(Object.entries(attempt.marks ?? {}).filter(([id, mark]) => known.has(id) && mark >= 0));
    const earnest = new Map([...marked].filter(([id]) => scale?.curvesOf.has(id) && !isGuess(logs.get(id))));
    const posterior = scale && earnest.size > 0 ? posteriorFrom(scale, earnest) : undefined;
    const maxOf = (id: string): number => known.get(id)?.max ?? 1;
    for (const id of new Set([...marked.keys(), ...logs.keys()])) {
      const tally = tallies.get(id) ?? noTally();
      tallies.set(id, tally);
      if (tally.lastStudent === attempt.student) continue;
      tally.lastStudent = attempt.student;
      const log = logs.get(id);
      const mark = marked.get(id);
      if (log) addWork(tally.work, log, mark === undefined ? undefined : isPass(mark, maxOf(id)));
      if (mark === undefined) continue;
      tally.students++;
      tally.marks.set(mark, (tally.marks.get(mark) ?? 0) + 1);
      tally.earned += mark / maxOf(id);
      const option = optionTally(tally, (index && log && lastChoice(index, log)) ?? ownValue(attempt.choices, id));
      if (option) {
        option.students++;
        option.passes += Number(isPass(mark, maxOf(id)));
      }
      if (!scale || !posterior || earnest.size < 2 || !earnest.has(id)) continue;
      const terms = markTerms(scale.curvesOf.get(id) as ItemCurves, mark, posterior.weights, scale.thetas);
      const bin = binOf(terms.ability, scale.model.ability);
      if (option) addToBin(option.bins, bin, { students: 1, ability: terms.ability });
      addToBin(tally.bins, bin, terms);
    }
    if (marked.size === 0 || students.has(attempt.student)) continue;
    students.set(attempt.student, {
      group: attempt.group,
      earned: sum(marked.values()) / sum(marked.keys(), maxOf),
      ability: posterior?.mean,
      variance: posterior?.variance,
    });
  }
  const ids = new Set([...known.keys(), ...(index?.itemOf.keys() ?? [])]);
  const described = [...ids].flatMap((id): ObservedItem[] => {
    const tally = tallies.get(id);
    if (!tally) return [];
    const logged = index?.layout.items[index.itemOf.get(id) ?? -1];
    return [
      {
        item: id,
        topic: known.get(id)?.topic,
        students: tally.students,
        facility: tally.students < SMALLEST_CELL ? undefined : rounded(tally.earned / tally.students),
        partialCredit: describePartialCredit(tally.marks, known.get(id)?.max ?? 1),
        ...describeMarks(tally.bins),
        ...describeOptions(tally.options),
        work: logged && describeWork(tally.work, logged),
      },
    ];
  });
  return { items: described, ...describeStudents([...students.values()], scale) };
}

const noTally = (): ItemTally => ({
  students: 0,
  earned: 0,
  marks: new Map(),
  bins: new Map(),
  options: new Map(),
  work: noWork(),
});

const isGuess = (log: ItemLog | undefined): boolean => log !== undefined && isRapidGuess(log);

function abilityScale(model: IrtModel, attempts: readonly LabelledAttempt[]): AbilityScale {
  const longestForm = greatest(attempts.map(({ marks = {} }) => Object.keys(marks).length));
  const { thetas, logPrior, items } = tabulateCurves({ ...model, longestForm });
  return { model, thetas, logPrior, curvesOf: new Map(model.items.map(({ id }, place) => [id, items[place]])) };
}

function posteriorFrom({ thetas, logPrior, curvesOf }: AbilityScale, marks: ReadonlyMap<string, number>): Posterior {
  const logPosterior = logPrior.slice();
  for (const [id, mark] of marks) addMark(logPosterior, curvesOf.get(id) as ItemCurves, mark);
  return posteriorOf(logPosterior, thetas);
}

function logsByItem(index: FeatureIndex | undefined, attempt: LabelledAttempt): Map<string, ItemLog> {
  if (!index) return new Map();
  const logs = splitByItem(index, withoutIgnored(attempt, index.layout.ignored));
  return new Map(logs.map((log) => [index.layout.items[log.item].id, log]));
}

/** Any other kind of answer may hold what the student typed. */
function lastChoice({ tokens }: FeatureIndex, log: ItemLog): string | undefined {
  const action = tokens[log.tokens.findLast((token) => tokens[token].answers) ?? -1]?.action;
  return action?.startsWith(CHOOSE) ? action.slice(CHOOSE.length) : undefined;
}

function optionTally({ options }: ItemTally, option: string | undefined): OptionTally | undefined {
  if (option === undefined) return undefined;
  if (!options.has(option)) options.set(option, { students: 0, passes: 0, bins: new Map() });
  return options.get(option);
}

function describeStudents(students: MarkedStudent[], scale: AbilityScale | undefined): Omit<ObservedCohort, "items"> {
  const groups = largestGroups(students.map(({ group }) => group))
    .filter(({ rows }) => rows.length >= SMALLEST_CELL)
    .map(({ group, rows }) => {
      const abilities = rows.flatMap((row) => students[row].ability ?? []);
      return {
        group,
        students: rows.length,
        earned: rounded(mean(rows, (row) => students[row].earned) as number),
        ability: abilities.length < SMALLEST_CELL ? undefined : rounded(mean(abilities) as number),
      };
    });
  if (!scale) return { groups };
  const bins: AbilityBins<"variance" | "abilitySquared"> = new Map();
  for (const { ability, variance = 0 } of students) {
    if (ability === undefined) continue;
    addToBin(bins, binOf(ability, scale.model.ability), {
      students: 1,
      ability,
      variance,
      abilitySquared: ability ** 2,
    });
  }
  const [all] = bandsOf(bins, 1, SMALLEST_CELL).map(({ sums }) => sums);
  if (!all) return { groups };
  const bands = bandsOf(bins, PRECISION_BANDS, SMALLEST_CELL).map(({ sums }) => sums);
  // The empirical reliability of EAP estimates: their variance, over that plus the mean posterior variance.
  const between = all.abilitySquared - all.ability ** 2 / all.students;
  return {
    groups,
    reliability: Number((between / (between + all.variance)).toFixed(2)),
    precision: {
      students: bands.map((sums) => sums.students),
      ability: bands.map((sums) => rounded(sums.ability / sums.students)),
      se: bands.map((sums) => rounded(Math.sqrt(sums.variance / sums.students))),
    },
  };
}
