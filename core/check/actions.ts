/**
 * Whether an item's logs still have the actions that they had. How often an action is taken depends on the cohort and on how it
 * was taught, so only one that has stopped, or a common one that training never saw, counts as a change.
 */
import { bisectLeft, max, range } from "d3-array";
import { actionParts, actionTraits } from "../actions.ts";
import { actionFamily, type FeatureLayout, type LoggedItem } from "../logs/layout.ts";
import type { Message } from "../messages/index.ts";
import type { CheckedItem } from "./responses.ts";
import { logitVariance, testCount } from "./shift-test.ts";
import { FEWEST_STUDENTS, oneClassShare, type Window } from "./windows.ts";

/**
 * The SDs, in logits, by which an action's share of students differs between cohorts. One that is optional differs more, and
 * more again in one class, which was taught one way of working.
 */
const DRIFT = { usual: 0.5, optional: 1, oneClass: 1 };
/** An action is expected where `least` of training's students took it. One that is not optional has gone under `left` of that. */
const GONE = { least: 0.1, left: 0.1 };
/** Below this share, an action is one way of working among others, unless it gives an answer or bounds a visit. */
const NEARLY_ALL = 0.9;
/** The shares of students from which an unknown action counts: as an answer or in place of one that has gone, and otherwise. */
const NEW = { answer: 0.15, other: 0.3 };
/** Training keeps every action that this many students took. */
const KEPT_FROM = 3;

/** Some actions, and the least share of training's students who took any of them. */
interface Expectation {
  name: string;
  actions: string[];
  share: number;
  isOptional: boolean;
}

/** @param isEverywhere Whether a new action is on most items, and so comes from the player and not from an edit. */
export function actionsTest(
  item: CheckedItem,
  layout: FeatureLayout,
  isEverywhere: (action: string) => boolean,
): (window: Window) => Message | undefined {
  const { logged, responses, takers } = item;
  if (!logged?.visitors) return () => undefined;
  const withLog = range(responses.length).filter((place) => responses[place].log);
  const finished = withLog.filter((place) => !responses[place].log?.isUnderWay);
  const tests = (expectations: Expectation[]): { name: string; hasGone(window: Window): boolean }[] =>
    expectations
      .filter(({ share }) => share >= GONE.least)
      .map((own) => ({ name: own.name, hasGone: goneTest(item, finished, own, logged.visitors) }));
  const ofActions = tests(expectationsOf(logged));
  const ofKinds = tests(kindsOf(logged, layout));
  const unknown = unknownActions(item);
  const rarest = Math.min(0.5, KEPT_FROM / logged.visitors);
  return (window) => {
    const logs = countIn(window, withLog);
    if (logs < FEWEST_STUDENTS) return undefined;
    const among = window.among(logs);
    const was = ofActions.filter(({ hasGone }) => hasGone(window)).map(({ name }) => name);
    const added = unknown.filter((action) => {
      const count = countIn(window, takers.get(action) as number[]);
      if (count < NEW.answer * logs) return false;
      const { answers, kind } = actionTraits(action, layout.actionKinds);
      if (!answers && was.length === 0 && (count < NEW.other * logs || kind === "system" || isEverywhere(action)))
        return false;
      const variance = logitVariance(rarest, logged.visitors) + DRIFT.usual ** 2;
      return testCount(count, logs, rarest, variance).z >= window.critical;
    });
    const families = new Set(added.length > 0 ? logged.actions.map(actionFamily) : []);
    const now = [...new Set(added.map((action) => (families.has(actionFamily(action)) ? action : stemOf(action))))];
    if (was.length > 0 && now.length > 0) return { code: "check-actions-renamed", values: { ...among, was, now } };
    if (was.length > 0) return { code: "check-actions-missing", values: { ...among, actions: was } };
    if (now.length > 0) return { code: "check-actions-new", values: { ...among, actions: now } };
    const kind = ofKinds.find(({ hasGone }) => hasGone(window))?.name as (typeof KINDS)[number] | undefined;
    return kind && { code: "check-kind-missing", values: { ...among, kind } };
  };
}

const countIn = ({ start }: Window, places: readonly number[]): number => places.length - bisectLeft(places, start);

/**
 * An optional action that anyone still takes is still logged, however few they are. So it is judged by the run of logs since it
 * was last seen, against how often this cohort took it until then, where that is less than in training.
 *
 * @param finished The places of the logs that are not under way.
 */
function goneTest(
  { responses, takers }: CheckedItem,
  finished: readonly number[],
  { actions, share, isOptional }: Expectation,
  visitors: number,
): (window: Window) => boolean {
  const has = new Uint8Array(responses.length);
  for (const action of actions) for (const place of takers.get(action) ?? []) has[place] = 1;
  const places = finished.filter((place) => has[place]);
  const fall = (count: number, total: number, expected: number, sd: number): number =>
    -testCount(count, total, expected, logitVariance(expected, visitors) + sd ** 2).z;
  const untilLast = places.length > 0 ? finished.lastIndexOf(places[places.length - 1]) + 1 : 0;
  const soFar = Math.min(share, (places.length + share) / (untilLast + 1));
  const run = finished.length - untilLast;
  const drift = Math.hypot(DRIFT.optional, DRIFT.oneClass * Math.sqrt(oneClassShare(run)));
  return (window) => {
    const count = countIn(window, places);
    const total = countIn(window, finished);
    if (total < FEWEST_STUDENTS || count > (isOptional ? 0 : GONE.left * share * total)) return false;
    const z = isOptional ? fall(0, run, soFar, drift) : fall(count, total, Math.min(share, NEARLY_ALL), DRIFT.usual);
    return z >= window.critical;
  };
}

/** Those in the item's new logs that the model does not know. */
export function unknownActions({ logged, takers }: CheckedItem): string[] {
  const known = new Set(logged?.actions);
  return [...takers.keys()].filter((action) => !known.has(action));
}

/** `choose:B` is `choose:…`. */
function stemOf(action: string): string {
  const parts = actionParts(action);
  return parts.length > 1 ? `${action.slice(0, action.lastIndexOf(parts[parts.length - 1]))}…` : action;
}

/** Any one answer may go out of fashion, as wrong ones do after a leak, so answers are expected only as a family. */
function expectationsOf({ actions, takenBy, visitors, opens, closes, closers }: LoggedItem): Expectation[] {
  const shares = new Map(actions.map((action, at) => [action, (takenBy?.[at] ?? 0) / visitors]));
  const groups = Map.groupBy(actions, (action) => (actionTraits(action).answers ? stemOf(action) : action));
  return Array.from(groups, ([name, own]) => {
    // A version 1 bundle has no counts, and says only that most logs open and close.
    const bounds = (opens && actionTraits(name).opensVisit) || (closes && closers.length === 1 && closers[0] === name);
    const share = max(own, (action) => shares.get(action)) || (bounds ? 0.7 : 0);
    return { name, actions: own, share, isOptional: share < NEARLY_ALL && !bounds && !actionTraits(own[0]).answers };
  });
}

const KINDS = ["item", "tool"] as const;

/** P(count > 0) ≥ mean² / (mean² + sd²), by Cauchy and Schwarz, from the scale of the feature that counts them. */
function kindsOf({ actions, scales }: LoggedItem, { features, actionKinds }: FeatureLayout): Expectation[] {
  const kinds = actions.map((action) => actionTraits(action, actionKinds).kind);
  return KINDS.map((name) => {
    const { mean = 0, sd = 0 } = scales[features.item.indexOf(`${name} actions`)] ?? {};
    const share = mean ** 2 / (mean ** 2 + sd ** 2);
    return { name, actions: actions.filter((_, at) => kinds[at] === name), share, isOptional: name === "tool" };
  });
}
