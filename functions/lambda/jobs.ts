/** The Lambda that Step Functions calls for each step of a job. */
import { describeFault } from "../http/problem.ts";
import { performStep, type Step, type StepResult } from "../jobs/steps.ts";
import { deployedStore } from "./environment.ts";

const store = deployedStore();

export function handler(step: Step): Promise<StepResult> {
  return performStep(store, step).catch((error: unknown) => {
    // An execution's history keeps this for 90 days, out of erasure's reach, so it must quote no data.
    throw new Error(describeFault(error));
  });
}
