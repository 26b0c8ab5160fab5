/** The `ability` part of an estimate, and where its evidence is thin. */
import type { AbilityEstimate } from "../estimate.ts";
import type { AbilityModel } from "../logs/model.ts";
import { FEW_STUDENTS } from "../marks/estimates.ts";
import { abilityInterval } from "../marks/posterior.ts";
import { Z_90 } from "../maths.ts";
import { markThin } from "../thin.ts";
import type { ThetaModel } from "./likelihood.ts";
import type { EstimateWithError, Theta } from "./theta.ts";

type WithMarksAlone = EstimateWithError & { fromMarks: EstimateWithError };

/** In SDs of ability. Above the first, reliability is under 0.5. Above the second, the cohort's mean would do as well. */
const THIN_SE = { theta: Math.SQRT1_2, outcome: 0.9 };

function abilityEstimate(
  { estimate, se, fromMarks }: WithMarksAlone,
  scale: AbilityEstimate["scale"],
  scaleId: string,
): AbilityEstimate {
  return { estimate, se, interval: [estimate - Z_90 * se, estimate + Z_90 * se], scale, scaleId, fromMarks };
}

export function thetaEstimate({ marks, curves }: ThetaModel, theta: Theta): AbilityEstimate {
  const { students, ability, scaleId } = marks;
  const estimate = abilityEstimate(theta, "theta", scaleId);
  // Where the posterior is skewed, its interval is not centred on its mean.
  const [low, high] = abilityInterval(marks, theta.posterior, curves.thetas);
  const skew = (low + high) / 2 - theta.posterior.mean;
  estimate.interval = [estimate.interval[0] + skew, estimate.interval[1] + skew];
  markThin(estimate, marks.unlinkedForms !== undefined && { code: "scale-unlinked", values: {} });
  markThin(estimate, students < FEW_STUDENTS && { code: "few-students-on-scale", values: { students } });
  return markThin(estimate, theta.se > THIN_SE.theta * ability.sd && { code: "little-work-so-far", values: {} });
}

export function outcomeEstimate({ sd, scaleId }: AbilityModel, outcome: WithMarksAlone): AbilityEstimate {
  const estimate = abilityEstimate(outcome, "outcome", scaleId);
  return markThin(estimate, outcome.se > THIN_SE.outcome * sd && { code: "little-work-so-far", values: {} });
}
