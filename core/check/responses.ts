/** Turns attempts into what the checks read: for each item of the model, each student's work on it, oldest first. */
import { maxIndex, mean } from "d3-array";
import type { Distractor } from "../ability/model.ts";
import { type Attempt, hasMarks } from "../attempt.ts";
import { scopeAttempt } from "../attempt-scope.ts";
import { checkedAttempt } from "../check-attempt.ts";
import { isInputError } from "../errors.ts";
import type { ItemEstimate } from "../estimate.ts";
import type { ItemStanding } from "../item-standing.ts";
import { extractFeatures } from "../logs/attempt-features.ts";
import { withoutIgnored } from "../logs/ignored.ts";
import { type FeatureIndex, indexLayout, type LoggedItem } from "../logs/layout.ts";
import { type IrtItem, isPretest } from "../marks/model.ts";
import { scoreOmissions } from "../marks/omissions.ts";
import type { Message } from "../messages/index.ts";
import { ownValue } from "../own-value.ts";
import { scoreEach } from "../score-each.ts";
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
  actions: ReadonlySet<string>;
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
  /** Set where the latest student to work on it saw another version. */
  latestEdit?: Message;
}

/** An item's log states its mark where the model is on average this sure of it. */
const DECISIVE = 0.9;
const ATTEMPTS_AT_ONCE = 500;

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
    items.set(irt.id, { id: irt.id, irt, distractors: process?.distractors?.[place] ?? [], responses: [] });
  });
  for (const logged of logs?.layout.items ?? [])
    items.set(logged.id, { id: logged.id, distractors: [], responses: [], ...items.get(logged.id), logged });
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
    const estimates = logs?.items ? await estimatesFromLogs(scorer, some) : [];
    some.forEach((attempt, row) => {
      const own = index ? logsOf(index, attempt, estimates[row]) : new Map<string, ResponseLog>();
      for (const id of new Set([...own.keys(), ...Object.keys(attempt.marks ?? {})])) {
        const log = own.get(id);
        const choice = ownValue(attempt.choices, id);
        const option = log?.option ?? (choice === undefined ? undefined : `choose:${choice}`);
        items.get(id)?.responses.push({ attempt: start + row, mark: ownValue(attempt.marks, id), option, log });
      }
    });
  }
  const unmarked = attempts.map((attempt) => !hasMarks(attempt));
  for (const { responses } of items.values()) implyMarks(responses, unmarked);
  return [...items.values()];
}

/** An attempt that the scorer would refuse says nothing of any item. */
function soundAttempt(attempt: Attempt): Attempt[] {
  try {
    return [checkedAttempt(attempt)];
  } catch (error) {
    if (isInputError(error)) return [];
    throw error;
  }
}

async function estimatesFromLogs(
  scorer: Scorer,
  attempts: readonly Attempt[],
): Promise<(Record<string, ItemEstimate> | undefined)[]> {
  const logsAlone = attempts.map(({ student, events, covariates, timeAllowance }) => ({
    student,
    events,
    covariates,
    timeAllowance,
    items: [...new Set(events.map(({ item }) => item))],
  }));
  return (await scoreEach(scorer, logsAlone)).map((one) => ("estimate" in one ? one.estimate.items : undefined));
}

function logsOf(
  index: FeatureIndex,
  attempt: Attempt,
  estimates: Record<string, ItemEstimate> | undefined,
): Map<string, ResponseLog> {
  const { logs, fault } = extractFeatures(index, attempt);
  const { events } = withoutIgnored(attempt, index.layout.ignored);
  const eventsByItem = Map.groupBy(events, ({ item }) => item);
  const found = new Map<string, ResponseLog>();
  for (const log of logs) {
    const { id } = index.layout.items[log.item];
    // `open` alone cannot decide: where `leave` is no longer exported, every log looks open.
    const isUnderWay = log.open && id === events.at(-1)?.item && !attempt.finished;
    const actions = new Set(eventsByItem.get(id)?.map(({ action }) => action));
    if (isUnderWay && ownValue(attempt.marks, id) === undefined) {
      found.set(id, { actions, isUnderWay, seconds: Number.NaN, isEarnest: false });
      continue;
    }
    const answer = log.tokens.findLast((token) => index.tokens[token].answers);
    found.set(id, {
      actions,
      option: answer === undefined ? undefined : index.tokens[answer].action,
      seconds: log.open || (fault && fault !== "unknown-actions") ? Number.NaN : log.seconds,
      isEarnest: !log.open && !log.rapid && !log.unanswered,
      estimate: ownValue(estimates, id),
    });
  }
  return found;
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
