/**
 * What the training students did, as the model card keeps it for the report. Each student counts once on an item. A figure
 * that would rest on fewer than `SMALLEST_CELL` students is absent. Abilities are on the model's theta scale.
 */

export const SMALLEST_CELL = 5;

/** Students of like ability on the other items. Each list has an entry for each band, weakest first. */
export interface AbilityBands {
  students: number[];
  ability: number[];
  /** Their mean share of the item's marks. Rapid guesses are left out, as they are from the item's curve. */
  earned: number[];
  /** What the model expects of these very students, whose abilities are uncertain, and its standard error. */
  expected: number[];
  se: number[];
}

export interface ObservedOption {
  option: string;
  students: number;
  /** Set where those who chose it nearly always got over half marks. */
  isKey?: true;
  /** The mean ability, on the other items, of those who chose it. */
  ability?: number;
  /** Its share of the weakest and of the strongest third. */
  ofWeakest?: number;
  ofStrongest?: number;
}

/** The lower quartile, median and upper quartile, in seconds. */
export type Quartiles = [lower: number, median: number, upper: number];

export interface ObservedWork {
  /** Students with a log of the item. */
  students: number;
  /** Times of all of them, of those with over half marks, and of the rest. */
  seconds?: Quartiles;
  secondsPassed?: Quartiles;
  secondsFailed?: Quartiles;
  /** Counts of students. Null is under `SMALLEST_CELL`, and absent means that the logs cannot tell. */
  skipped?: number | null;
  guessed?: number | null;
  returned: number | null;
}

export interface ObservedItem {
  item: string;
  topic?: string;
  /** Students with a mark. */
  students: number;
  /** Their mean share of the marks. */
  facility?: number;
  /** Who got each mark or, where marks are fine, each range between two. Absent where all got all or nothing. */
  partialCredit?: { marks: [from: number, to: number]; students: number }[];
  /** The correlation of the mark with ability on the other items. */
  discrimination?: number;
  bands?: AbilityBands;
  /** Present where the item has a fixed list of options, and the last one chosen decides the mark. */
  options?: ObservedOption[];
  /** Students who chose any option, listed or not. */
  choosers?: number;
  /** The wrong option that behaves like the right answer, where the key is more likely wrong than right. */
  likelyKey?: string;
  work?: ObservedWork;
}

export interface ObservedGroup {
  group: string;
  students: number;
  /** The mean share of the marks earned. */
  earned: number;
  ability?: number;
}

export interface ObservedCohort {
  items: ObservedItem[];
  /** Of ability from marks: the share of the variance of ability that the estimates hold. */
  reliability?: number;
  /** The standard error of ability from marks that students of each ability got, on the items that they were given. */
  precision?: { students: number[]; ability: number[]; se: number[] };
  /** The 20 largest. */
  groups: ObservedGroup[];
}
