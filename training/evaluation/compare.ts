/** Two bundles on the same held-out students. Each student is their own control, so a small difference shows. */

import { deviation, mean, rollup } from "d3-array";
import { hasLog, type LabelledAttempt } from "../../core/attempt.ts";
import { workedItems } from "../../core/attempt-scope.ts";
import type { BankItem } from "../../core/bank/item.ts";
import type { Bundle } from "../../core/bundle.ts";
import type { ChangedItem } from "../../core/check/result.ts";
import { checkedAttempt } from "../../core/check-attempt.ts";
import { InputError } from "../../core/errors.ts";
import type { Estimate } from "../../core/estimate.ts";
import { itemStanding } from "../../core/item-standing.ts";
import { isPass } from "../../core/marks/matrix.ts";
import { Z_95 } from "../../core/maths.ts";
import { ownValue } from "../../core/own-value.ts";
import type { ScoreOptions } from "../../core/scorer.ts";
import { negativeLog } from "./figures.ts";
import { marksAlone, maximaOf, scoreWith } from "./served-marks.ts";

export interface CompareOptions {
  current: Bundle;
  candidate: Bundle;
  /** The bank as it is now. Work on an earlier version of an item is not judged. */
  bank?: readonly BankItem[];
  /** Items that `current` is no longer trusted on. */
  changed?: readonly ChangedItem[];
}

/** One loss, so lower is better. */
interface ComparedFigure {
  name: string;
  students: number;
  current: number;
  candidate: number;
  /** `current` less `candidate`: above 0 where the candidate is better. */
  gain: number;
  /** 95%, paired by student. */
  interval: [number, number];
  worse: boolean;
}

export interface ModelComparison {
  students: number;
  figures: ComparedFigure[];
  noWorse: boolean;
}

const FEWEST_STUDENTS = 10;
/** A loss counts if it is beyond doubt and more than a trifle, or if it is large and beyond one standard error. */
const WORSE_BY = { trifle: 0.01, large: 0.1 };

/** An attempt's loss, or undefined where it has nothing to be judged by. */
type Loss = (estimate: Estimate, attempt: LabelledAttempt) => number | undefined;

/**
 * Says whether a candidate bundle is no worse than the current one. Each figure is a loss on something that the current
 * bundle predicts: marks from other marks, marks from logs, an outside measure of ability, and pacing. Where the candidate
 * has lost one of those, or an item, it counts as a guess.
 *
 * @param heldOut Attempts that neither bundle was trained on. Any that one was trained on flatter it.
 * @returns Each figure with a paired interval. `noWorse` is false if any is worse by over 1% beyond doubt, or by over 10%
 * and a standard error.
 * @throws InputError where under 10 students have an outcome that the current bundle predicts.
 * @example
 * const { noWorse, figures } = await compareModels(heldOut, { current, candidate });
 */
export async function compareModels(
  heldOut: readonly LabelledAttempt[],
  { current, candidate, bank, changed }: CompareOptions,
): Promise<ModelComparison> {
  const attempts = heldOut.map(checkedAttempt);
  const onBoth = async (
    seen: LabelledAttempt[],
    losses: Record<string, Loss | undefined>,
  ): Promise<ComparedFigure[]> => {
    const score = (bundle: Bundle, options: ScoreOptions): Promise<Estimate[]> =>
      scoreWith(bundle, withinMaxima(bundle, seen), options);
    const estimates = [await score(current, { bank, changed }), await score(candidate, { bank })];
    return Object.entries(losses).flatMap(
      ([name, loss]) => (loss && pairedFigure(name, attempts, estimates, loss)) ?? [],
    );
  };
  const { logs } = current.manifest;
  const passLoss = passLossOf(current, candidate, bank);
  const logged =
    (loss: Loss): Loss =>
    (estimate, attempt) =>
      hasLog(attempt) ? loss(estimate, attempt) : undefined;
  const figures = await onBoth(attempts.map(marksAlone), {
    "log loss of marks, from the other marks": passLoss,
  });
  if (logs) {
    const unmarked = attempts.map(({ marks, choices, adaptive, ...rest }) => ({
      ...rest,
      items: [...workedItems({ ...rest, marks })],
    }));
    figures.push(
      ...(await onBoth(unmarked, {
        "log loss of marks, from the logs": logs.items && logged(passLoss),
        "log loss of pacing":
          logs.pacing &&
          logged(({ pacing }, { efficient }) =>
            efficient === undefined ? undefined : lossOf(efficient, pacing?.pEfficient),
          ),
      })),
    );
  }
  if (logs?.ability) {
    const { mean: usual, sd } = logs.ability;
    const squaredError: Loss = ({ ability: given }, { ability }) =>
      ability === undefined ? undefined : (((given?.scale === "outcome" ? given.estimate : usual) - ability) / sd) ** 2;
    figures.push(...(await onBoth(attempts, { "squared error of ability, in SDs": squaredError })));
  }
  if (figures.length === 0)
    throw new InputError(
      `Comparing two models takes ${FEWEST_STUDENTS} students with an outcome that the current one predicts.`,
    );
  const students = Math.max(...figures.map((figure) => figure.students));
  return { students, figures, noWorse: !figures.some(({ worse }) => worse) };
}

const lossOf = (happened: boolean, chance = 0.5): number => negativeLog(happened ? chance : 1 - chance);

/** A pass is by the newer maximum. An item that has since been retired may leave the model. */
function passLossOf(current: Bundle, candidate: Bundle, bank: CompareOptions["bank"]): Loss {
  const maxima = maximaOf(current.manifest);
  for (const [id, max] of maximaOf(candidate.manifest)) if (maxima.has(id)) maxima.set(id, max);
  const today = itemStanding({ bank: (bank ?? candidate.manifest.bank)?.slice() }, {});
  return ({ items }, attempt) =>
    mean(Object.entries(attempt.marks ?? {}), ([id, mark]) => {
      const max = maxima.get(id);
      if (max === undefined || today.changeIn(id, attempt) || today.isRetired(id)) return undefined;
      return lossOf(isPass(mark, max), ownValue(items, id)?.pCorrect);
    });
}

/** A bundle refuses a mark above its stated maximum, which an item with a new mark scheme may have. */
function withinMaxima({ manifest }: Bundle, attempts: readonly LabelledAttempt[]): LabelledAttempt[] {
  const maxima = maximaOf(manifest);
  return attempts.map((attempt) => {
    const marks = Object.entries(attempt.marks ?? {}).map(([id, mark]) => [id, Math.min(mark, maxima.get(id) ?? mark)]);
    return { ...attempt, marks: Object.fromEntries(marks) };
  });
}

function pairedFigure(
  name: string,
  attempts: readonly LabelledAttempt[],
  [before, after]: Estimate[][],
  loss: Loss,
): ComparedFigure | undefined {
  const rows = attempts.flatMap((attempt, row) => {
    const current = loss(before[row], attempt);
    return current === undefined ? [] : { student: attempt.student, current, candidate: loss(after[row], attempt) };
  });
  const students = [
    ...rollup(
      rows,
      (own) => ({
        current: mean(own, (one) => one.current) as number,
        candidate: mean(own, (one) => one.candidate) as number,
      }),
      ({ student }) => student,
    ).values(),
  ];
  if (students.length < FEWEST_STUDENTS) return undefined;
  const current = mean(students, (one) => one.current) as number;
  const candidate = mean(students, (one) => one.candidate) as number;
  const gain = current - candidate;
  const se = (deviation(students, (one) => one.current - one.candidate) as number) / Math.sqrt(students.length);
  const worse =
    -gain > Math.max(WORSE_BY.trifle * current, Z_95 * se) || -gain > Math.max(WORSE_BY.large * current, se);
  return {
    name,
    students: students.length,
    current,
    candidate,
    gain,
    interval: [gain - Z_95 * se, gain + Z_95 * se],
    worse,
  };
}
