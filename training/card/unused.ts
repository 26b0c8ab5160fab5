import type { LabelledAttempt } from "../../core/attempt.ts";
import type { LogModel } from "../../core/logs/model.ts";
import { MIN_OUTSIDE_COMMONEST_CLASS, MIN_STUDENTS } from "../logs/targets.ts";

/** Says which of the user's columns the model does not use, so that none is dropped in silence. */
export function unusedInputs(attempts: readonly LabelledAttempt[], model: LogModel | undefined): string[] {
  const isGiven = (part: keyof LabelledAttempt): boolean => attempts.some((attempt) => attempt[part] !== undefined);
  return [
    isGiven("ability") &&
      model?.ability?.scale !== "outcome" &&
      `The ability column was not used: it needs ${MIN_STUDENTS} students, whose values differ.`,
    isGiven("efficient") &&
      !model?.pacing &&
      `The efficient column was not used: it needs logs, and ${MIN_STUDENTS} students with at least ${MIN_OUTSIDE_COMMONEST_CLASS} of each kind.`,
    isGiven("covariates") &&
      !model?.layout.covariates.length &&
      "The covariates were not used: they need logs or an ability column, and values that differ.",
  ].filter((note) => note !== false);
}
