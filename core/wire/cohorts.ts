/** What a teacher's dashboard reads: one class on one test. */
import type { Estimate } from "../estimate.ts";
import type { AttemptSummary } from "./attempts.ts";

/** What a teacher's token may do besides reading its cohort and keeping its marks sheets. */
export type CohortGrant = "jobs";

export interface OpenCohortRequest {
  test: string;
  cohort: string;
  grants?: CohortGrant[];
  /** How long the token lasts. An hour by default. */
  tokenSeconds?: number;
}

export interface CohortAttempt extends AttemptSummary {
  /** Absent until the test has a model. */
  estimate?: Estimate;
}

export interface CohortPage {
  /** In a fixed order that means nothing. */
  attempts: CohortAttempt[];
  /** Present where there are more: send it as `cursor`. */
  next?: string;
}

export interface SheetSummary {
  /** Made from the file's content, so uploading it again changes nothing. */
  id: string;
  /** The name of the uploaded file. */
  name: string;
  /** ISO 8601. */
  uploadedAt: string;
  students: number;
}
