/** Makes a model of marks from IRT parameters in a bank table, so that there is ability before there are attempts. */
import { ascending, cumsum, median, range } from "d3-array";
import type { BankItem, ItemParameters } from "../../core/bank/item.ts";
import { InputError } from "../../core/errors.ts";
import { STANDARD } from "../../core/marks/irt.ts";
import type { AbilityDistribution, IrtItem, MarksModel } from "../../core/marks/model.ts";
import { decimal } from "../../core/text.ts";
import { newScaleId } from "../marks/calibrate.ts";

/** How a bank's IRT parameters are to be read. */
export interface ParameterScale extends Partial<AbilityDistribution> {
  /** The constant D that multiplies every slope whose row does not state one: 1 by default, or 1.7 for the normal metric. */
  scaling?: number;
}

/** What parameters count for where their row does not say: the usual least for calibrating a slope. */
const IMPORTED_STUDENTS = 500;
/** In logits for each SD of ability, and in SDs from the mean. The median item of any real bank is well inside these. */
const PLAUSIBLE = { leastSlope: 0.1, mostSlope: 6, furthest: 3.5 };

/**
 * @param rows Those whose parameters are to be used, each with its `scaling`.
 * @param earlier A model on the same scale, whose other items are kept.
 * @throws InputError where a row's parameters contradict each other, or they are not on the scale stated.
 */
export function importParameters(rows: readonly BankItem[], scale: ParameterScale, earlier?: MarksModel): MarksModel {
  const usual = earlier?.ability ?? STANDARD;
  const ability = { mean: scale.mean ?? usual.mean, sd: scale.sd ?? usual.sd };
  if (!(ability.sd > 0 && Number.isFinite(ability.mean + ability.sd)))
    throw new InputError("The scale of the bank's parameters needs a finite mean, and an SD above 0.");
  const items = rows.map((row) => importedItem(row, ability));
  if (earlier) {
    const byId = new Map([...earlier.items, ...items].map((item) => [item.id, item]));
    return { ...earlier, items: [...byId.values()] };
  }
  checkScale(rows, ability);
  const students = Math.round(median(items, (item) => item.students) as number);
  const scaleId = newScaleId(items.toSorted((a, b) => ascending(a.id, b.id)));
  return { items, ability, scaleId, students, imported: students, cohorts: [] };
}

function importedItem(row: BankItem, ability: AbilityDistribution): IrtItem {
  const { a = 1, b, d, c = 0, scaling = 1, students = IMPORTED_STUDENTS } = row.parameters as ItemParameters;
  const refuse = (reason: string): InputError => new InputError(`The parameters of item ${row.item} ${reason}.`);
  const steps = (b ?? d)?.length;
  if (!steps || (b && d)) throw refuse("need either a difficulty or an intercept, and not both");
  if (![a, c, scaling, students, ...(b ?? d ?? [])].every(Number.isFinite)) throw refuse("are not all numbers");
  if (c < 0 || c >= 1) throw refuse(`have a lower asymptote of ${c}, which is not a chance`);
  if (c > 0 && steps > 1) throw refuse("have a lower asymptote, which an item with partial credit cannot");
  if (!(scaling > 0 && students >= 1)) throw refuse("need a scaling constant above 0, and at least one student");
  const { item: id, max = steps, family, options, version } = row;
  if (steps > 1 && steps !== max && steps !== 2 * max) throw refuse(`have ${steps} steps, but it is out of ${max}`);
  const intercepts = b ? Array.from(cumsum(b), (total) => -a * total) : (d as number[]);
  return {
    id,
    ...(family !== undefined && { family }),
    ...(options !== undefined && { options }),
    ...(version !== undefined && { version }),
    scoreValues: range(steps + 1).map((k) => (k * max) / steps),
    slope: (scaling * a * steps) / max,
    intercepts: [0, ...intercepts.map((intercept) => scaling * intercept)],
    ...(c > 0 && { guessing: c }),
    students,
    imported: students,
    latestStudents: 0,
    ability,
    source: "imported",
  };
}

/** Parameters on a scale such as mean 500 and SD 100 would otherwise give every student the same ability. */
function checkScale(rows: readonly BankItem[], { mean, sd }: AbilityDistribution): void {
  const all = rows.map(({ parameters }) => parameters as ItemParameters);
  const slope = median(all, ({ a = 1, scaling = 1 }) => scaling * a) as number;
  const difficulties = all.flatMap(({ a = 1, b, d = [] }) => b ?? -d[d.length - 1] / d.length / a);
  const distance = median(difficulties, (difficulty) => Math.abs(difficulty - mean)) as number;
  const { leastSlope, mostSlope, furthest } = PLAUSIBLE;
  if (slope * sd >= leastSlope && slope * sd <= mostSlope && distance <= furthest * sd) return;
  const values = { mean, sd, slope: Number(slope.toPrecision(2)), difficulty: decimal(median(difficulties) as number) };
  throw new InputError({ code: "parameters-off-scale", values });
}
