/**
 * Finds the ways in which students work on each item. Marks play no part in forming the groups: they give each group its
 * pass rate afterwards, and show which actions are answers, so that those can be left out.
 */
import { maxIndex, mean, median, range, sum } from "d3-array";
import type { Attempt } from "../../core/attempt.ts";
import type { ItemLog } from "../../core/logs/item-logs.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import type { UsualLog } from "../../core/messages/strategies.ts";
import type { OnProgress } from "../../core/progress.ts";
import { logClassifier } from "../../core/strategies/estimate.ts";
import { addLogits, featuresOf } from "../../core/strategies/features.ts";
import type { ItemStrategies, StrategiesModel, Strategy } from "../../core/strategies/model.ts";
import { ANSWER, moveTable, OTHER, type Trace, traceOf } from "../../core/strategies/trace.ts";
import { toFiveFigures } from "../manifest-numbers.ts";
import { findAnswers } from "./answers.ts";
import { describeGroups } from "./describe.ts";
import { HANDFUL, type Work, workByItem } from "./item-work.ts";
import { fitMoves } from "./moves.ts";
import { numberStrategies } from "./numbering.ts";
import { medianSeconds, typicalPath } from "./path.ts";
import { sampleOf } from "./sample.ts";
import { findGroups } from "./search.ts";
import { traitsOf } from "./traits.ts";
import { fitUnfinishedWeights } from "./unfinished.ts";

interface StrategyTraining {
  index: FeatureIndex;
  /** With each student's attempts together, and the logs of each. */
  attempts: readonly Attempt[];
  attemptFeatures: readonly { logs: readonly ItemLog[] }[];
  /** The marked items, for their maxima. */
  items: readonly MatrixItem[];
  /** An earlier bundle, whose strategies' numbers are kept. */
  anchor?: { manifest: { strategies?: StrategiesModel } };
  /** The items that have not changed since the anchor. */
  carried?: ReadonlySet<string>;
  onProgress?: OnProgress;
}

const FEWEST_LOGS = 30;
/** A strategy has at least two handfuls of students, and this share of them. */
const LEAST_SHARE = 0.04;
/** The search reads at most so many of an item's logs. Shares and pass rates are from them all. */
const MOST_SEARCHED = 4000;

export function fitStrategies(training: StrategyTraining): StrategiesModel {
  const { index, attempts, attemptFeatures, items, anchor, carried, onProgress } = training;
  const earlier = new Map(anchor?.manifest.strategies?.items.map((own) => [own.item, own]));
  const logs = attemptFeatures.map((own) => own.logs);
  const found = workByItem(index, attempts, logs, items).map((work, item, all) => {
    onProgress?.("Finding strategies", item, all.length);
    return fitItem(index, item, work, earlier.get(index.layout.items[item].id));
  });
  // A small cohort cannot show all that a larger one did, and is no reason to forget it.
  const merged = new Map(found.map((own) => [own.item, own]));
  for (const [id, before] of earlier) {
    const now = merged.get(id);
    const showsLess = !now || (now.students < before.students && now.strategies.length < before.strategies.length);
    if (showsLess && carried?.has(id)) merged.set(id, before);
  }
  return { items: [...merged.values()] };
}

function fitItem(index: FeatureIndex, item: number, work: readonly Work[], earlier?: ItemStrategies): ItemStrategies {
  const answers = findAnswers(index, item, work);
  const base = {
    item: index.layout.items[item].id,
    students: work.length,
    wrongAnswers: answers.wrong,
    lastId: earlier?.lastId,
  };
  const withNone = (none: Message): ItemStrategies => ({ ...base, strategies: [], none });
  if (work.length < FEWEST_LOGS)
    return withNone({ code: "strategies-few-logs", values: { logs: work.length, needed: FEWEST_LOGS } });

  const moves = fitMoves(index, item, answers.actions, work);
  const actionsByMove = moves.map(({ actions }) => actions);
  const table = moveTable(index, item, actionsByMove);
  const traces = work.map(({ log }) => traceOf(table, log));
  const searched = evenlySpaced(traces, MOST_SEARCHED);
  const sample = sampleOf(actionsByMove, searched);
  const grouping = findGroups(sample, Math.max(2 * HANDFUL, Math.ceil(LEAST_SHARE * searched.length)));
  if (!grouping) {
    const onlyAnswers = traces.every((trace) => trace.moves.every((move) => move === ANSWER));
    return withNone({ code: onlyAnswers ? "strategies-only-answers" : "strategies-no-groups", values: {} });
  }

  const { classes, weights } = grouping;
  const logits = new Float64Array(classes);
  const found = traces.map((trace) => maxIndex(addLogits(logits.fill(0), weights, featuresOf(sample.table, trace))));
  const sizes = range(classes).map((k) => found.filter((label) => label === k).length);
  const order = range(classes).sort((a, b) => sizes[b] - sizes[a]);
  const labels = found.map((label) => order.indexOf(label));
  const membersOf = <T>(all: readonly T[], k: number): T[] => all.filter((_, student) => labels[student] === k);
  const groups = order.map((_, k) => evenlySpaced(membersOf(traces, k), MOST_SEARCHED / classes));
  const wordings = describeGroups(
    traitsOf(moves, sample.table.spec, groups),
    order.map((k) => sizes[k]),
  );
  const classifyEarlier = earlier && logClassifier(index, item, earlier);
  const earlierIds = work.map(({ log }) => classifyEarlier?.(log, true)?.id);
  const ids = numberStrategies(classes, labels, earlierIds, earlier?.lastId ?? 0);
  const strategies = groups.map((own, k): Strategy => {
    const others = traces.filter((_, student) => labels[student] !== k);
    const values = { own: usualLogOf(own), others: usualLogOf(evenlySpaced(others, MOST_SEARCHED)) };
    return {
      id: ids[k],
      ...wordings[k],
      description: `${wordings[k].description} ${wordMessage({ code: "strategy-usual-log", values })}`,
      ...figuresOf(membersOf(work, k), work.length),
      medianActions: values.own.actions,
      medianSeconds: values.own.seconds,
      path: typicalPath(moves, own),
    };
  });
  const unfinished = fitUnfinishedWeights(sample.table, searched, evenlySpaced(labels, MOST_SEARCHED), classes);
  const classifier = {
    ...sample.table.spec,
    finished: storedWeights(weights, order),
    unfinished: storedWeights(unfinished, range(classes)),
    otherShare: toFiveFigures(Math.max(...groups.map(shareOfOtherMoves))),
  };
  return { ...base, strategies, classifier, lastId: Math.max(base.lastId ?? 0, ...ids) };
}

const shareOfOtherMoves = (traces: readonly Trace[]): number =>
  mean(
    traces.flatMap(({ moves }) => moves),
    (move) => Number(move === OTHER),
  ) ?? 0;

function evenlySpaced<T>(all: readonly T[], most: number): T[] {
  const count = Math.min(all.length, Math.floor(most));
  return range(count).map((place) => all[Math.floor((place * all.length) / count)]);
}

function figuresOf(work: readonly Work[], students: number): Pick<Strategy, "students" | "share" | "passRate"> {
  const marked = work.filter(({ passed }) => passed !== undefined);
  const passRate = sum(marked, ({ passed }) => Number(passed)) / marked.length;
  return {
    students: work.length,
    share: toFiveFigures(work.length / students),
    passRate: marked.length < HANDFUL ? undefined : toFiveFigures(passRate),
  };
}

const usualLogOf = (traces: readonly Trace[]): UsualLog => ({
  actions: Math.round(median(traces, ({ moves }) => moves.length) ?? 0),
  seconds: medianSeconds(traces.map(({ seconds }) => seconds)),
});

/** With the classes in the order given. Only differences count, so the first class's weights become 0, which is short to write. */
function storedWeights(weights: Float64Array, order: readonly number[]): number[] {
  return range(0, weights.length, order.length).flatMap((start) =>
    order.map((k) => Math.round(100 * (weights[start + k] - weights[start + order[0]])) / 100),
  );
}
