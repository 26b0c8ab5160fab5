/** What a bundle's manifest records of the ways in which students work on each item. Shares are from 0 to 1. */
import type { FeatureLayout } from "../logs/layout.ts";
import type { Message } from "../messages/index.ts";
import type { FeatureSpec } from "./features.ts";

/** One thing that sets a strategy's students apart from the item's other students. */
export interface Distinction {
  /** What they did or did not do, as data. `wordMessage` gives `text`. */
  message: Message;
  /** A phrase with no subject and no full stop: `used "tool:calculator"`. It quotes users' action names. */
  text: string;
  /** The share of the strategy's students of whom it is true, and of the item's other students. */
  share: number;
  shareOfOthers: number;
}

export interface PathStep {
  /** An action, or several that are alike: `choose:*`. */
  action: string;
  /** How many times running it is usually done. */
  times: number;
  /** The median pause before it. Absent where the logs have no times. */
  seconds?: number;
}

export interface Strategy {
  /** From 1. Retraining with an anchor keeps it, so an item's numbers may have gaps. */
  id: number;
  /** A few words, different for each of the item's strategies. */
  label: string;
  /** A sentence or two, made of `distinctions` and the usual length and time. */
  description: string;
  /** The most telling first. */
  distinctions: Distinction[];
  students: number;
  share: number;
  /** The share with over half marks. Absent where too few of its students have a mark. */
  passRate?: number;
  medianActions: number;
  medianSeconds?: number;
  /** Put together from steps that many of its students took, so it is no one student's log. */
  path: PathStep[];
}

export interface WrongAnswer {
  /** The option, or the actions that gave the answer. */
  answer: string;
  students: number;
  /** Of the item's students with a mark. */
  share: number;
}

/** What places a log in one of an item's strategies. Weights are logits, laid out [feature × strategy]. */
interface StrategyClassifier extends FeatureSpec {
  finished: number[];
  /** For a log that is still open: they predict the strategy that it will end in, and count each feature once. */
  unfinished: number[];
  /** The share of moves that were too rare to be told apart, in the strategy with most of them. */
  otherShare: number;
}

export interface ItemStrategies {
  item: string;
  /** How many had a log. */
  students: number;
  /** Two to six, the commonest first. Empty where `none` says why. */
  strategies: Strategy[];
  /** `wordMessage` gives the sentence. */
  none?: Message;
  /** The commonest first. Empty where answers are not recorded, or no wrong one is common. */
  wrongAnswers: WrongAnswer[];
  /** Present where there are strategies. */
  classifier?: StrategyClassifier;
  /** The highest number that any of the item's strategies has had, in this model or its anchors. None is used twice. */
  lastId?: number;
}

export interface StrategiesModel {
  /** One for each item with logs. */
  items: ItemStrategies[];
  /** How logs are read, where the bundle has no log model to say. */
  layout?: FeatureLayout;
}
