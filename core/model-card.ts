/** What a bundle says of itself: what it learnt from, how well it did on held-out students, and where to distrust it. */
import type { HeldOutFigures } from "./figures.ts";
import type { LogModel } from "./logs/model.ts";
import type { MarksCard } from "./marks/model.ts";
import type { Message } from "./messages/index.ts";
import type { ObservedCohort } from "./observed.ts";
import type { PacingCard } from "./pace/model.ts";

/** The PISA study's four measures of how much an item's logs and scores vary. */
export interface ItemVariability {
  item: string;
  students: number;
  meanActions: number;
  distinctActions: number;
  commonestActionShare: number;
  commonestScoreShare: number;
}

/** An action that all but states the mark. A model that leans on it has learnt the answer key, not how students work. */
export interface AnswerLeak {
  item: string;
  /** Each, as the last of its kind in a log, nearly always means over half marks. */
  actions: string[];
  /** Set where they are simply the answer, whether or not their names say so. */
  onlyAnswers?: true;
  /** Of the logs that end so, the share that passed; and of those that passed, the share that end so. */
  precision: number;
  recall: number;
  /** The linear model's held-out AUC with these actions, and with every action of their kind made to look the same. */
  aucWith: number;
  aucWithout: number;
}

/** How far ability moves when students behave to a script and their marks stay the same, in SDs of ability. */
export interface ScriptedBehaviour {
  /** Three times as long, a third as long, up to six more clicks on each item, or 1.5 s on each item that earned nothing. */
  behaviour: "waiting" | "hurrying" | "extra clicks" | "skipping failed items" | "guessing at failed items";
  meanShift: number;
  largestRise: number;
  largestFall: number;
  /** With no marks yet, nothing bounds what the logs say. */
  meanShiftBeforeMarks: number;
}

export interface CovariateUse {
  name: string;
  /** From 0 to 1: how much of the differences between students' estimates it accounts for. */
  share: number;
}

export interface LogsCard {
  events: number;
  /** From members that had not seen the student. The blend's few weights had, so `evaluate` is the stricter test. */
  heldOut: HeldOutFigures;
  items: ItemVariability[];
  /** Items whose logs predict nothing, and why. */
  thinItems: (Message & { item: string; reason: string })[];
  giveaways: AnswerLeak[];
  /** Empty where the model gives no ability. This and the next are absent from a version 1 bundle. */
  scripted?: ScriptedBehaviour[];
  /** Every covariate that the model reads, the most used first. */
  covariates?: CovariateUse[];
}

export interface ModelCard {
  students: number;
  attempts: number;
  /** What was given and could not be learnt from, and why. */
  unused?: string[];
  /** The same as data. */
  messages?: Message[];
  logs?: LogsCard;
  marks?: MarksCard;
  /** Present where the label of pacing was derived from the logs. */
  pacing?: PacingCard;
  /** A row for each marked item: its IRT parameters, fit, blanks and bias by group. */
  items?: Record<string, string | number | null>[];
  /** What the students did on each item, for the report. Absent from a version 1 bundle and an imported one. */
  observed?: ObservedCohort;
}

/** Only a card of format version 1 has no figures for scripted behaviour. */
export function version1Caution({ card, logs }: { card: ModelCard; logs?: LogModel }): string | undefined {
  if (!card.logs?.heldOut.ability || card.logs.scripted) return undefined;
  return logs?.ability
    ? "This model was trained by release 0.1. Its ability can depend on which items were served, so it holds only on the forms that it was trained on. Train it again before you score any other."
    : "This model was trained by release 0.1. Its ability now comes from marks, recorded or predicted, so the figures for ability below are not those of what is served. Train it again for logs to add to the marks.";
}
