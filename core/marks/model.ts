/** What a bundle's manifest records of the models fitted to marks. Their served form is `marks.onnx`. */
import type { MayBeThin } from "../estimate.ts";
import type { CalibrationBin } from "../figures.ts";
import type { Message } from "../messages/index.ts";
import type { MatrixItem } from "./matrix.ts";
import type { OmissionRule } from "./omissions.ts";

export const MARKS_GRAPH = "marks.onnx";

/** An item and the marks that it can be given, ascending from 0 to its maximum. */
export interface MarkedItem extends Omit<MatrixItem, "max" | "topic"> {
  scoreValues: number[];
}

/** The parameters of the model in irt.ts. */
export interface ItemCurve {
  scoreValues: number[];
  slope: number;
  /** The first is 0. */
  intercepts: number[];
  /** The lower asymptote: the chance of full marks at the lowest ability. Such an item has two score values. */
  guessing?: number;
}

/** A curve and what it rests on, which together give its information. */
export interface ItemCalibration extends ItemCurve {
  students: number;
  /** How many of `students` are those of imported parameters, whose marks no training has read. */
  imported?: number;
  /** Those students' abilities. Where absent, the model's. */
  ability?: AbilityDistribution;
}

export interface IrtItem extends MarkedItem, ItemCalibration {
  /** How many students' marks it rests on, the anchor's included. */
  students: number;
  /**
   * Set where it does not rest on this training's marks alone. `anchor`: the anchor's calibration of it was added to, or kept.
   * `imported`: the same, for parameters that came in a bank table. The rest name what it borrowed from, having few marks.
   */
  source?: "anchor" | "imported" | "earlierVersion" | "family" | "bank";
  /** What was known of it before the latest cohort. Training on that cohort again starts from this. */
  before?: ItemCalibration;
  /** How many of `students` were in the latest cohort, where that is not all of them. */
  latestStudents?: number;
  /** Its curve before it was edited or drifted, which it borrows from. */
  earlierVersion?: ItemCurve;
}

/** The training cohort's ability: mean 0 and SD 1, unless the scale is anchored to an earlier bundle's. */
export interface AbilityDistribution {
  mean: number;
  sd: number;
}

export interface Archetype {
  label: string;
  /** Of the training cohort. */
  share: number;
  /** The chance of passing each item. */
  profile: number[];
  /** The same for all students with similar overall marks: what the profile would be if it were only an ability band. */
  bandProfile: number[];
  /** The mean share of items passed. */
  passRate: number;
  /** Whether the profile differs from `bandProfile` by more than noise. */
  ownShape: boolean;
  /** The items where it does, largest gap first. Empty without a shape of its own. */
  strengths: string[];
  weaknesses: string[];
  /** Pearson's r with each archetype's profile, and with the cohort's. */
  correlations: number[];
  correlationWithCohort: number;
}

export interface Archetypes extends MayBeThin {
  /** Weakest first, unless anchored to an earlier bundle's numbers. An archetype's id is its index. */
  list: Archetype[];
  onlyAbilityBands: boolean;
  /** In plain words. */
  verdict: string;
}

export interface IrtModel {
  items: IrtItem[];
  ability: AbilityDistribution;
  /** In a bank, the most items that an attempt is expected to have. The grid of abilities need be no finer than that takes. */
  longestForm?: number;
}

/** Enough to tell how much of a cohort is among some later attempts, and too little to tell anything of one student. */
export interface CohortSketch {
  /** See training/bank/repeats.ts. */
  sums: number[];
  students: number;
  marks: number;
  /** The share of its marks that no later cohort has included. */
  weight: number;
}

export interface MarksModel extends IrtModel {
  /** Abilities can be compared only where this is the same. A free calibration has a new one, and an anchor's is kept. */
  scaleId: string;
  /** With an anchor: the standard error of this cohort's mean on that scale, over every link since it was set. */
  linkError?: number;
  /** The same for its SD, as a share of it. */
  linkUnitError?: number;
  /** The standard error of the scale's unit, as a share of it: 1 / √2n for n students, and that of the links. */
  unitError?: number;
  /** The change of scale to make to a cohort that is linked through these items. See training/marks/cohort-scale.ts. */
  linkCorrection?: AbilityDistribution;
  /** How many forms with no item in common it was trained on, where that is more than one. Every ability is then thin. */
  unlinkedForms?: number;
  /** Present where omitted items were scored 0 in training, and so must be in scoring. */
  omissions?: OmissionRule;
  /** How many students' marks the scale rests on, the anchor's included. */
  students: number;
  /** Where the scale is that of imported parameters: how many of `students` are theirs. */
  imported?: number;
  /** The cohorts that it has been trained on, the latest last. */
  cohorts?: CohortSketch[];
  /** Absent where there are too few items, or the students do not fall into groups. */
  archetypes?: Archetypes;
}

/**
 * An item that nobody has a mark on, with only the bank to go by. Its curve predicts marks and lets it be served, but must not
 * move ability: every student who has the item would share the error in it.
 */
export const isPretest = ({ students, source }: IrtItem): boolean => students === 0 && source === "bank";

export const maxMark = ({ scoreValues }: Pick<MarkedItem, "scoreValues">): number =>
  scoreValues[scoreValues.length - 1];

/** For the model card: how well each item's pass was predicted from the other items, on students held out of fitting. */
export interface MarksCard {
  students: number;
  heldOutStudents: number;
  /** The served blend first, then its members and the baselines. Empty where there were too few students or items. */
  figures: { model: string; logLoss: number; accuracy: number; calibrationError: number }[];
  /** The served blend's, on the same students. */
  calibration?: CalibrationBin[];
  /** For each number of archetypes that was tried, ascending. */
  bic?: { classes: number; bic: number }[];
  /** In plain words: what is thin, and how the scale was anchored. */
  notes: string[];
  /** The same as data. */
  messages: Message[];
}
