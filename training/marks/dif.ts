/**
 * Differential item functioning (DIF) of one group against the rest, by the score test (Glas 1998). With s and V the
 * scores of item-residuals.ts and their covariance, summed over the group, and s' and V' over the rest,
 *
 *   the group's score beyond a tilt that all share = s − V (V + V')⁻¹ (s + s'),  with covariance V − V (V + V')⁻¹ V
 *
 * Its first part is uniform DIF: the item is easier for the group. Its second is crossing DIF: the item is steeper.
 */
import { max, range, sum } from "d3-array";
import { inverse, Matrix } from "ml-matrix";
import { type IrtModel, maxMark } from "../../core/marks/model.ts";
import { chiSquareTail } from "./chi-square.ts";
import { type ItemResiduals, itemResiduals, standardisedScores } from "./item-residuals.ts";
import type { SparseScores } from "./sparse-scores.ts";

/** Gaps are shares of the item's maximum. */
export interface Dif {
  /** How much more the group gets than equally able students in the other groups. */
  gap: number;
  z: number;
  /** The typical size of the gap that changes sign with ability: positive where the group's abler students gain. */
  crossingGap: number;
  crossingZ: number;
  /** Of both together, on 2 degrees of freedom. */
  p: number;
  flag: "none" | "moderate" | "large";
}

const MIN_STUDENTS = 25;
/** z is set high because every item is tested in every group. */
const LIMITS = { moderate: 0.05, large: 0.1, z: 3 };

/** Items whose DIF is this near to the worst are set aside with it. */
const NEAR_WORST = 0.7;
const MOST_ROUNDS = 3;

/**
 * For each item and group. A biased item would shift the group's abilities, and make the fair ones seem biased the other way.
 * So flagged items stop counting toward ability, worst first, and all are judged again (Candell and Drasgow 1988).
 */
export function difByItem(groups: readonly SparseScores[], model: IrtModel): (Dif | undefined)[][] {
  const suspects = new Set<number>();
  for (let round = 0; ; round++) {
    const byGroup = groups.map((scores) => itemResiduals(scores, model, suspects));
    const difs = model.items.map((item, j) => {
      const sums = byGroup.map((own) => own[j]);
      return sums.map((own, g) => difOf(own, sums.toSpliced(g, 1), maxMark(item)));
    });
    const sizes = difs.map((own, j) => (suspects.has(j) ? 0 : (max(own, flaggedSize) ?? 0)));
    const worst = max(sizes) ?? 0;
    const next = range(sizes.length).filter((j) => sizes[j] >= NEAR_WORST * worst);
    if (worst === 0 || round === MOST_ROUNDS || 2 * (suspects.size + next.length) >= sizes.length) return difs;
    for (const j of next) suspects.add(j);
  }
}

const flaggedSize = (dif: Dif | undefined): number =>
  dif && dif.flag !== "none" ? Math.hypot(dif.gap, dif.crossingGap) : 0;

/** Undefined where either side has too few students. */
function difOf(own: ItemResiduals, others: readonly ItemResiduals[], outOf: number): Dif | undefined {
  const rest = (field: "students" | "total" | "variances"): number => sum(others, (sums) => sums[field]);
  if (Math.min(own.students, rest("students")) < MIN_STUDENTS) return undefined;
  const [z, crossingZ] = standardisedScores(contrast(own, others));
  const gap = (own.total / own.students - rest("total") / rest("students")) / outOf;
  const standardError =
    Math.sqrt(own.variances / own.students ** 2 + rest("variances") / rest("students") ** 2) / outOf;
  const crossingGap = crossingZ * standardError;
  const size = Math.hypot(Math.abs(z) >= LIMITS.z ? gap : 0, Math.abs(crossingZ) >= LIMITS.z ? crossingGap : 0);
  const flag = size >= LIMITS.large ? "large" : size >= LIMITS.moderate ? "moderate" : "none";
  return { gap, z, crossingGap, crossingZ, p: chiSquareTail(z ** 2 + crossingZ ** 2, 2), flag };
}

function contrast(own: ItemResiduals, others: readonly ItemResiduals[]): Pick<ItemResiduals, "scores" | "covariance"> {
  const covariance = new Matrix(own.covariance);
  const scores = Matrix.columnVector(own.scores);
  const allCovariance = others.reduce((total, other) => total.add(other.covariance), covariance.clone());
  const allScores = others.reduce((total, other) => total.add(Matrix.columnVector(other.scores)), scores.clone());
  const share = covariance.mmul(inverse(allCovariance.add(Matrix.eye(scores.rows).mul(1e-9))));
  return {
    scores: scores.sub(share.mmul(allScores)).to1DArray(),
    covariance: Matrix.sub(covariance, share.mmul(covariance)).to2DArray(),
  };
}
