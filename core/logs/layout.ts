/**
 * What the feature pipeline learnt from the training logs, and the numbering of tokens and features that follows from it.
 *
 * Every feature of an item has an id of its own, so one sparse vector describes an item's log, and a test's is its
 * items' vectors end to end, followed by the summary.
 */
import { type ActionKinds, type ActionTraits, actionParts, actionTraits, type VisitEdges } from "../actions.ts";
import { type FeatureNames, type FeatureSlots, featureSlots } from "./feature-names.ts";
import type { Ignored } from "./ignored.ts";
import { PairTable } from "./pair-table.ts";

export interface MeanAndSd {
  mean: number;
  sd: number;
}

export interface ItemTiming {
  meanSeconds: number;
  /** The log-normal response-time model: ln(1 + seconds) = intensity − speed + noise. */
  intensity: number;
  noiseVariance: number;
  /** The 5th, 25th, 50th, 75th and 95th percentiles: of time on the item, on its tools, and on items of its type. */
  secondsCuts: number[];
  toolSecondsCuts: number[];
  typeSecondsCuts: number[];
}

export interface LoggedItem {
  id: string;
  type?: string;
  /** How many training attempts visited it. */
  visitors: number;
  /** Actions that several students took. Any other is read as this item's unknown action. */
  actions: string[];
  /** For each of `actions`, how many of the visitors took it. Absent from a version 1 bundle. */
  takenBy?: number[];
  /** Set where nearly every log has an action that opens a visit. */
  opens?: true;
  /** Those of `actions` that end a visit. */
  closers: string[];
  /** Whether most logs end in one, so that a log without one is unfinished. */
  closes: boolean;
  /**
   * What nearly every log that earned marks holds, so that one without it is a skip: an action that gives an answer or,
   * where answers are not logged, any work on the item. Absent where the logs show neither.
   */
  answeredBy?: "answer" | "work";
  timing?: ItemTiming;
  /** For each of the layout's item features. */
  scales: MeanAndSd[];
}

export interface FeatureLayout {
  features: FeatureNames;
  ignored?: Ignored;
  actionKinds?: ActionKinds;
  visitEdges?: VisitEdges;
  items: LoggedItem[];
  /** Pairs of consecutive tokens that have a feature, each as first × token count + second. */
  pairs: number[];
  covariates: (MeanAndSd & { name: string })[];
  /** For each of the layout's test features. */
  testScales: MeanAndSd[];
  /** The variance of speed between students. 0 where the logs have no times. */
  speedVariance: number;
  /** The median number of items that a training attempt visited. */
  usualItems: number;
  /** The share of training events whose action is unknown. */
  unknownShare: number;
}

interface Token extends ActionTraits {
  item: number;
  /** Absent for an item's unknown action. */
  action?: string;
  /** Shared by the item's actions that differ only in their last part, such as `choose:A` and `choose:B`. */
  family: number;
}

/** Token 0 is the one step of a row that has no events. */
export const NO_EVENTS = 0;

/** Working space for one log at a time, by token or by pair. It is made once, so that a log costs no more on a large bank. */
interface Tallies {
  /** All zeros between logs. */
  counts: Float64Array;
  seconds: Float64Array;
  lastOfFamily: Int32Array;
  /** The last pass over a log in which each was met. A pass takes the next number from `passes`. */
  tokenMetIn: Float64Array;
  pairMetIn: Float64Array;
  passes: number;
  /** By item: the place of its log in the last attempt that visited it. */
  orderOfItem: Int32Array;
}

export interface FeatureIndex {
  layout: FeatureLayout;
  slots: FeatureSlots;
  /** The length of an item's block: visited, open, each expert feature as z and |z|, then as z again where the item is open. */
  itemBlockSize: number;
  itemOf: ReadonlyMap<string, number>;
  /** By item: each action's token, and the token of any other action. */
  tokenOf: ReadonlyMap<string, number>[];
  unknownTokens: number[];
  tokens: Token[];
  pairFeatures: ReadonlyMap<number, number>;
  pairTable: PairTable;
  /** Where each kind of feature starts. Tokens' features start at 0. Covariates and the summary have z and |z|. */
  firstPair: number;
  firstItemBlock: number;
  firstItemCovariate: number;
  firstSummary: number;
  featureCount: number;
  tallies: Tallies;
}

export const actionFamily = (action: string): string => actionParts(action).slice(0, -1).join(" ") || action;

export function indexLayout(layout: FeatureLayout): FeatureIndex {
  // A bank's items share most of their actions' names.
  const meanings = new Map<string, { traits: ActionTraits; stem: string }>();
  const tokens: Token[] = [];
  const addToken = (
    item: number,
    action: string | undefined,
    closesVisit: boolean,
    families?: Map<string, number>,
  ): number => {
    const name = action ?? "";
    const meaning = meanings.get(name) ?? {
      traits: actionTraits(name, layout.actionKinds, layout.visitEdges),
      stem: actionFamily(name),
    };
    meanings.set(name, meaning);
    const family = families?.get(meaning.stem) ?? tokens.length;
    families?.set(meaning.stem, family);
    const { kind, opensVisit, answers, skips } = meaning.traits;
    return tokens.push({ item, action, family, kind, opensVisit, closesVisit, answers, skips }) - 1;
  };
  addToken(-1, undefined, false);
  const unknownTokens: number[] = [];
  const tokenOf = layout.items.map(({ actions, closers }, item) => {
    unknownTokens.push(addToken(item, undefined, false));
    const families = new Map<string, number>();
    return new Map(actions.map((action) => [action, addToken(item, action, closers.includes(action), families)]));
  });
  const { features } = layout;
  const itemBlockSize = 2 + 3 * features.item.length;
  const firstPair = tokens.length * features.token.length;
  const firstItemBlock = firstPair + layout.pairs.length;
  const firstItemCovariate = firstItemBlock + layout.items.length * itemBlockSize;
  const firstSummary = firstItemCovariate + layout.items.length * 2 * layout.covariates.length;
  return {
    layout,
    slots: featureSlots(features),
    itemBlockSize,
    itemOf: new Map(layout.items.map(({ id }, item) => [id, item])),
    tokenOf,
    unknownTokens,
    tokens,
    pairFeatures: new Map(layout.pairs.map((pair, place) => [pair, firstPair + place])),
    pairTable: new PairTable(layout.pairs, tokens.length),
    firstPair,
    firstItemBlock,
    firstItemCovariate,
    firstSummary,
    featureCount: firstSummary + 2 * (features.test.length + layout.covariates.length),
    tallies: {
      counts: new Float64Array(tokens.length),
      seconds: new Float64Array(tokens.length),
      lastOfFamily: new Int32Array(tokens.length),
      tokenMetIn: new Float64Array(tokens.length),
      pairMetIn: new Float64Array(layout.pairs.length),
      passes: 0,
      orderOfItem: new Int32Array(layout.items.length),
    },
  };
}
