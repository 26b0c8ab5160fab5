/** Turns attempts into what the checks read: for each item of the model, each student's work on it, oldest first. */
import { maxIndex, mean } from "d3-array";
import type { Distractor } from "../ability/model.ts";
import type { LogReading } from "../assemble.ts";
import { type Attempt, hasMarks } from "../attempt.ts";
import { scopeAttempt } from "../attempt-scope.ts";
import { checkedAttempt } from "../check-attempt.ts";
import { isInputError } from "../errors.ts";
import type { ItemEstimate } from "../estimate.ts";
import type { ItemStanding } from "../item-standing.ts";
import type { ItemFeatures } from "../logs/expert-features.ts";
import { withoutIgnored } from "../logs/ignored.ts";
import { lastAnswer } from "../logs/item-logs.ts";
import { type FeatureIndex, indexLayout, type LoggedItem } from "../logs/layout.ts";
import { type IrtItem, isPretest } from "../marks/model.ts";
import { scoreOmissions } from "../marks/omissions.ts";
import type { Message } from "../messages/index.ts";
import { ownValue } from "../own-value.ts";
import type { Scorer } from "../scorer.ts";

export interface Response {
  /** The attempt's place in the list. */
  attempt: number;
  mark?: number;
  /** Set where the attempt has no marks yet, and `mark` is what the log all but states. */
  isImplied?: true;
  /** The last answer in its log or, failing that, the option chosen, as an action. */
  option?: string;
  log?: ResponseLog;
}

interface ResponseLog {
  option?: string;
  /** Set where the student may still be working on it, so that what the log lacks says nothing. */
  isUnderWay?: true;
  /** NaN where there is none, or the attempt's clock is at fault. */
  seconds: number;
  /** False for a skip or a rapid guess. */
  isEarnest: boolean;
  /** From the logs alone. */
  estimate?: ItemEstimate;
}

/** All that the model knows of one item, beside the new work on it. */
export interface CheckedItem {
  id: string;
  irt?: IrtItem;
  logged?: LoggedItem;
  distractors: readonly Distractor[];
  responses: Response[];
  /** For each action, known or not, the places in `responses` of the logs that have it, ascending. */
  takers: Map<string, number[]>;
  /** Set where the latest student to work on it saw another version. */
  latestEdit?: Message;
}

/** An item's log states its mark where the model is on average this sure of it. */
const DECISIVE = 0.9;
/** So few that their features are collected as young garbage. */
const ATTEMPTS_AT_ONCE = 50;

/**
 * Work on an item that was not given, or not in the version that the model learnt, is left out. So is a pretest item, which
 * has nothing to have changed from.
 */
export async function gatherResponses(
  scorer: Scorer,
  given: readonly Attempt[],
  standing: ItemStanding,
): Promise<CheckedItem[]> {
  const { marks, logs, process } = scorer.bundle.manifest;
  const items = new Map<string, CheckedItem>();
  marks?.items.forEach((irt, place) => {
    items.set(irt.id, { id: irt.id, irt, distractors: process?.distractors?.[place] ?? [], ...noWork() });
  });
  for (const logged of logs?.layout.items ?? [])
    items.set(logged.id, { id: logged.id, distractors: [], ...noWork(), ...items.get(logged.id), logged });
  for (const { id } of marks?.items.filter(isPretest) ?? []) items.delete(id);
  const index = logs && indexLayout(logs.layout);
  const attempts = given.flatMap(soundAttempt).map((attempt) => {
    const { trusted, worked, changed } = scopeAttempt(scoreOmissions(marks?.omissions, attempt), standing);
    for (const id of worked) {
      const item = items.get(id);
      if (item) item.latestEdit = changed.get(id);
    }
    return trusted;
  });
  for (let start = 0; start < attempts.length; start += ATTEMPTS_AT_ONCE) {
    const some = attempts.slice(start, start + ATTEMPTS_AT_ONCE);
    const readings = await scorer.readLogs(some);
    some.forEach((attempt, row) => {
      const own = index ? logsOf(index, attempt, readings[row], items) : new Map<string, ResponseLog>();
      const add = (id: string, log?: ResponseLog): void => {
        const choice = ownValue(attempt.choices, id);
        const option = log?.option ?? (choice === undefined ? undefined : `choose:${choice}`);
        items.get(id)?.responses.push({ attempt: start + row, mark: ownValue(attempt.marks, id), option, log });
      };
      for (const [id, log] of own) add(id, log);
      for (const id in attempt.marks) if (!own.has(id)) add(id);
    });
  }
  const unmarked = attempts.map((attempt) => !hasMarks(attempt));
  for (const { responses } of items.values()) implyMarks(responses, unmarked);
  return [...items.values()];
}

const noWork = (): Pick<CheckedItem, "responses" | "takers"> => ({ responses: [], takers: new Map() });

/** An attempt that the scorer would refuse says nothing of any item. */
function soundAttempt(attempt: Attempt): Attempt[] {
  try {
    return [checkedAttempt(attempt)];
  } catch (error) {
    if (isInputError(error)) return [];
    throw error;
  }
}

/** Also notes each log's actions, at the place that its response is about to take. */
function logsOf(
  index: FeatureIndex,
  attempt: Attempt,
  { features: { logs, fault }, estimateOf }: LogReading,
  items: ReadonlyMap<string, CheckedItem>,
): Map<string, ResponseLog> {
  const lastItem = withoutIgnored(attempt, index.layout.ignored).events.at(-1)?.item;
  const found = new Map<string, ResponseLog>();
  for (const log of logs) {
    const { id } = index.layout.items[log.item];
    const item = items.get(id);
    if (!item) continue;
    noteActions(item, index, log);
    // `open` alone cannot decide: where `leave` is no longer exported, every log looks open.
    if (log.open && id === lastItem && !attempt.finished && ownValue(attempt.marks, id) === undefined) {
      found.set(id, { isUnderWay: true, seconds: Number.NaN, isEarnest: false });
      continue;
    }
    found.set(id, {
      option: lastAnswer(index, log),
      seconds: log.open || (fault && fault !== "unknown-actions") ? Number.NaN : log.seconds,
      isEarnest: !log.open && !log.rapid && !log.unanswered,
      estimate: estimateOf(id),
    });
  }
  return found;
}

function noteActions({ responses, takers }: CheckedItem, index: FeatureIndex, log: ItemFeatures): void {
  let unknown = 0;
  for (const token of log.tokens) {
    const action = index.tokens[token].action ?? (log.unknownActions as string[])[unknown++];
    const places = takers.get(action);
    if (!places) takers.set(action, [responses.length]);
    else if (places[places.length - 1] < responses.length) places.push(responses.length);
  }
}

/** The estimate that a log gives of its mark, where the model could read it. */
export const readableEstimate = ({ log }: Response): ItemEstimate | undefined =>
  log?.estimate?.thin === undefined ? log?.estimate : undefined;

/** Before any marks arrive, an item whose log all but states its mark, as a chosen option does, is judged by the old key. */
function implyMarks(responses: readonly Response[], unmarked: readonly boolean[]): void {
  const sureness = mean(responses, (one) => {
    const estimate = readableEstimate(one);
    return estimate && Math.max(...estimate.scoreProbabilities);
  });
  if (!(sureness && sureness >= DECISIVE)) return;
  for (const response of responses) {
    const estimate = unmarked[response.attempt] && readableEstimate(response);
    if (!estimate) continue;
    response.mark = estimate.scoreValues[maxIndex(estimate.scoreProbabilities)];
    response.isImplied = true;
  }
}
