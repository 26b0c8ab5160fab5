/** What the scorer returns for one attempt. */
import type { Flag } from "./flags/flag.ts";
import type { Message } from "./messages/index.ts";
import type { OutOfTimeEstimate, SpeedEstimate, StyleEstimate } from "./pace/estimate.ts";
import type { PacingSource } from "./pace/model.ts";
import type { StrategyEstimate } from "./strategies/estimate.ts";

/** Present on any part of an estimate whose evidence is too thin to act on. */
export interface MayBeThin {
  /** Why, in plain words. */
  thin?: string;
  /** The same as data. */
  thinReason?: Message;
}

export interface ItemEstimate extends MayBeThin {
  /** The chance of over half marks. It never uses this item's own mark, so it can be compared with it. */
  pCorrect: number;
  scoreValues: number[];
  scoreProbabilities: number[];
  /** Set where the student answered, or may have, in under a tenth of the item's mean time. */
  rapidGuess?: true;
  /** Set where the student left the item with no answer. */
  skipped?: true;
  /** Set where the item is no longer what the model learnt. It then does not move ability, and `thin` says why. */
  changed?: true;
  /** Absent where the item has no strategies, or has not been worked on. */
  strategy?: StrategyEstimate;
}

export interface AbilityEstimate extends MayBeThin {
  estimate: number;
  se: number;
  /** 90%. */
  interval: [number, number];
  /** `theta` has mean 0 and SD 1 in training. `outcome` is the scale of the `ability` column trained on. */
  scale: "theta" | "outcome";
  /** Estimates can be compared only where this is the same. */
  scaleId: string;
  /** From the recorded marks and nothing else. Once every visited item is marked, logs move `estimate` by at most this `se`. */
  fromMarks: { estimate: number; se: number };
  /**
   * Theta with no pull toward the training cohort's mean. It is noisier for one student, but right on average, so use it for
   * growth and for a group's mean. Absent on the `outcome` scale, and with under three items.
   */
  withoutPrior?: { estimate: number; se: number };
}

export interface PacingEstimate extends MayBeThin {
  pEfficient: number;
  /** Given where training could tell the two apart. With `pEfficient` they add up to 1. */
  pTooFast?: number;
  pTooSlow?: number;
  /** Set where training derived its label from the logs. The chances then rest on the earlier part of the attempt alone. */
  derivedFrom?: PacingSource;
}

export interface ArchetypeEstimate extends MayBeThin {
  /** An index into `probabilities`. */
  id: number;
  label: string;
  probabilities: number[];
  /** Set where the student's marks are unlikely under every archetype. */
  fitsNone?: true;
}

/** What an adaptive test should do next. */
export interface NextStep {
  /** The item to serve: an informative one, within the attempt's rules. Absent when none is left, or the test is over. */
  item?: string;
  /** True once ability is precise enough, or no item that is left would add to it. */
  stop: boolean;
}

/** The same from the library, the SDK, the API and `workings score`. A part that the model cannot give is absent. */
export interface Estimate {
  student: string;
  attempt?: string;
  test?: string;
  /** The bundle's content hash. */
  model: string;
  items?: Record<string, ItemEstimate>;
  /** The strategies on items that `items` lacks, because training had logs of them and no marks. */
  strategies?: Record<string, StrategyEstimate>;
  ability?: AbilityEstimate;
  pacing?: PacingEstimate;
  speed?: SpeedEstimate;
  /** Given while an attempt with a `timeLimit` is unfinished. */
  outOfTime?: OutOfTimeEstimate;
  archetype?: ArchetypeEstimate;
  style?: StyleEstimate;
  /** As at the last event, or at `minutes`. Absent where there is none. */
  flags?: Flag[];
  next?: NextStep;
  /** The share of the items visited that were neither skipped nor rapid guesses. */
  effort?: number;
  /** What the model could not use, or found unlike its training data. */
  warnings?: string[];
  /** The warnings as data, in the same order. */
  messages?: Message[];
}
