/**
 * A cohort's mean and SD on an anchor's scale.
 *
 * Priors leave the curves of a small calibration a little flat, so that with them held fixed even its own cohort seems more
 * spread out than it was: by 8% with 25 students. Each link would stretch the scale by as much again. So a model records the
 * change of scale that puts its own cohort back in place, and a link through it makes the same change.
 */
import { rescaled, rescaledAbility, STANDARD, standardising } from "../../core/marks/irt.ts";
import type { AbilityDistribution, MarkedItem, MarksModel } from "../../core/marks/model.ts";
import { type CohortFit, fitCohortAbility, fitIrt } from "./irt-fit.ts";
import type { SparseScores } from "./sparse-scores.ts";

/** With this many marks an item, the change is under half a percent. */
const MARKS_FOR_NO_CORRECTION = 1000;

export interface CohortScale {
  scale: AbilityDistribution;
  /** On the scale where the whole cohort has mean 0 and SD 1. */
  populations?: AbilityDistribution[];
}

/**
 * @param linked The cohort as the anchor's items alone place it.
 * @param others Its other marked items. They are fitted meanwhile, since they may be all that connects some students, or
 * have decided which items an adaptive test gave next.
 */
export function placeCohort(
  linked: CohortFit,
  others: readonly MarkedItem[],
  scoresOn: (items: readonly MarkedItem[]) => SparseScores,
  { linkCorrection = STANDARD }: MarksModel,
): CohortScale {
  const toLinked = standardising(linked.ability);
  const items = linked.items.map((item) => rescaled(item, toLinked));
  const start = { items, populations: linked.populations?.map((own) => rescaledAbility(own, toLinked)) };
  const { ability, populations } =
    others.length > 0
      ? fitIrt(scoresOn([...items, ...others]), { start, holdsStart: true })
      : { ...start, ability: STANDARD };
  return {
    scale: rescaledAbility(rescaledAbility(ability, linked.ability), linkCorrection),
    populations: populations?.map((own) => rescaledAbility(own, standardising(ability))),
  };
}

/** `fit` is of `scores`, with mean 0 and SD 1, and `scale` is their place on the model's scale. */
export function linkCorrectionOf(
  scores: SparseScores,
  fit: CohortFit,
  scale: AbilityDistribution,
): AbilityDistribution | undefined {
  if (scores.columns.length >= MARKS_FOR_NO_CORRECTION * scores.items.length) return undefined;
  const seeming = rescaledAbility(fitCohortAbility(scores, fit).ability, scale);
  return rescaledAbility(standardising(seeming), scale);
}
