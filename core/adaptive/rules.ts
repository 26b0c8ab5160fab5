/** How an adaptive test chooses its items, and when it ends. */
export interface AdaptiveRules {
  /** The largest share of students that any one item should reach, such as 0.3. */
  maxExposure?: number;
  /** Each topic's share of the test, in any unit: `{ Algebra: 2, Geometry: 1 }`. A topic that is left out is not served. */
  topics?: Record<string, number>;
  /** Items never to serve, such as those that the student met last term. */
  exclude?: string[];
  /** What is known of the student beforehand, on theta's scale. It guides the choice of items, and never the estimate. */
  prior?: { mean: number; sd: number };
  /** Stop once the standard error is this small, on theta's scale. */
  targetSe?: number;
  minItems?: number;
  maxItems?: number;
}
