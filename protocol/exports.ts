import type { z } from "zod";
import type { LabelledAttempt } from "../core/attempt.ts";
import type * as schemas from "./schemas/exports.ts";

/** The three files that `workings train` reads. */
export type ExportTable = z.infer<typeof schemas.exportTable>;

export interface ExportedAttempt extends LabelledAttempt {
  /** ISO 8601, by the server's clock. */
  startedAt: string;
  cohort?: string;
}

/** Whose attempts to export: a test's, one of its cohorts', or those of every test on a bank. */
export type ExportScope = { test: string; cohort?: string } | { bank: string };

/** Whose attempts to export as xAPI statements. */
export type StatementsQuery = Omit<z.infer<typeof schemas.statementsQuery>, "cursor">;
