import { InputError } from "../errors.ts";

/** How an adaptive test chooses its items, and when it ends. */
export interface AdaptiveRules {
  /** The largest share of students that any one item should reach, 0.3 by default. At 1 there is no control. */
  maxExposure?: number;
  /** Each topic's share of the test, in any unit: `{ Algebra: 2, Geometry: 1 }`. A topic that is left out is not served. */
  topics?: Record<string, number>;
  /** Items never to serve, such as those that the student met last term. */
  exclude?: string[];
  /** What is known of the student beforehand, on theta's scale. It guides the choice of items, and never the estimate. */
  prior?: { mean: number; sd: number };
  /** Stop once the standard error is this small, on theta's scale. 0.3 SDs by default. */
  targetSe?: number;
  minItems?: number;
  maxItems?: number;
}

/** @throws InputError where a rule is out of range. */
export function checkRules(rules: AdaptiveRules): void {
  const {
    maxExposure = 1,
    topics = { any: 1 },
    prior,
    targetSe = 0,
    minItems = 0,
    maxItems = Number.POSITIVE_INFINITY,
  } = rules;
  const shares = Object.values(topics);
  const require = (holds: boolean, what: string): void => {
    if (!holds) throw new InputError(`An adaptive test's ${what}.`);
  };
  require(maxExposure > 0 && maxExposure <= 1, "maxExposure is a share above 0 and at most 1, such as 0.3");
  require(shares.every((share) => Number.isFinite(share) && share >= 0) &&
    shares.some((share) => share > 0), "topics need shares of 0 or more, and one above 0");
  require(!prior || (Number.isFinite(prior.mean) && prior.sd > 0), "prior needs a mean, and an SD above 0");
  require(targetSe >= 0, "targetSe is 0 or more");
  require(minItems >= 0 && maxItems >= Math.max(1, minItems), "maxItems is at least 1, and at least minItems");
}
