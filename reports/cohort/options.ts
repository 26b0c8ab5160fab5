import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { checkAnalysis } from "../../core/cohort/analysis-versions.ts";
import { selectClasses } from "../../core/cohort/classes.ts";
import { rewordAnalysis } from "../../core/cohort/wording.ts";
import type { OptionSpelling } from "../../core/messages/options.ts";
import type { ReportWording } from "./wording.ts";

export interface ReportOptions {
  /** Show only these classes and their students. Figures for the whole cohort stay. By default, everyone is shown. */
  classes?: readonly string[];
  /** How the reader sets an option that a note advises. By default they can set none, and get no such advice. */
  spell?: OptionSpelling;
  /** Entries that replace the English of the report and the workbook. */
  wording?: Partial<ReportWording>;
}

/** The analysis as one reader is to see it. */
export function analysisToShow(stored: CohortAnalysis, { classes, spell }: ReportOptions): CohortAnalysis {
  const analysis = checkAnalysis(stored);
  return rewordAnalysis(classes ? selectClasses(analysis, classes) : analysis, spell);
}
