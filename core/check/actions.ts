/**
 * Whether an item's logs still have the actions that they had. How often an action is taken depends on the cohort, so only
 * one that has all but gone, or a common one that training never saw, counts as a change.
 */
import { max, rollup } from "d3-array";
import { actionParts, actionTraits } from "../actions.ts";
import { actionFamily, type FeatureLayout, type LoggedItem } from "../logs/layout.ts";
import type { Message } from "../messages/index.ts";
import type { CheckedItem } from "./responses.ts";
import { logitVariance, testCount } from "./shift-test.ts";
import { FEWEST_STUDENTS, type Window } from "./windows.ts";

/** The SD, in logits, by which an action's share of students differs between cohorts. */
const DRIFT = 0.5;
/** An action has gone where at least `least` of training's students took it, and its share is now under `left` of that. */
const GONE = { least: 0.1, left: 0.1 };
/** The shares of students from which an unknown action counts: as an answer or in place of one that has gone, and otherwise. */
const NEW = { answer: 0.15, other: 0.3 };
/** Training keeps every action that this many students took. */
const KEPT_FROM = 3;

/** Some actions, and the least share of training's students who took any of them. */
interface Expectation {
  name: string;
  actions: string[];
  share: number;
}

/** @param isEverywhere Whether a new action is on most items, and so comes from the player and not from an edit. */
export function actionsChange(
  { logged }: CheckedItem,
  window: Window,
  layout: FeatureLayout,
  isEverywhere: (action: string) => boolean,
): Message | undefined {
  const logs = window.responses.flatMap(({ log }) => log?.actions ?? []);
  if (!logged?.visitors || logs.length < FEWEST_STUDENTS) return undefined;
  const among = window.among(logs.length);
  const whole = window.responses.flatMap(({ log }) => (log && !log.isUnderWay ? log.actions : []));
  const shiftOf = (count: number, total: number, share: number): number =>
    testCount(count, total, share, logitVariance(share, logged.visitors) + DRIFT ** 2).z;
  const hasGone = (isOfKind: (action: string) => boolean, share: number): boolean => {
    if (!(share >= GONE.least) || whole.length < FEWEST_STUDENTS) return false;
    const count = whole.filter((actions) => actions.values().some(isOfKind)).length;
    return (
      count <= GONE.left * share * whole.length &&
      -shiftOf(count, whole.length, Math.min(share, 0.9)) >= window.critical
    );
  };
  const was = expectationsOf(logged)
    .filter(({ actions, share }) => hasGone((action) => actions.includes(action), share))
    .map(({ name }) => name);

  const counts = unknownCounts(logged, logs);
  const rarest = Math.min(0.5, KEPT_FROM / logged.visitors);
  const added = [...counts].flatMap(([action, count]) => {
    const { answers, kind } = actionTraits(action, layout.actionKinds);
    const isInPlace = answers || was.length > 0;
    if (!isInPlace && (kind === "system" || isEverywhere(action))) return [];
    const isCommon = count >= (isInPlace ? NEW.answer : NEW.other) * logs.length;
    return isCommon && shiftOf(count, logs.length, rarest) >= window.critical ? action : [];
  });
  const families = new Set(logged.actions.map(actionFamily));
  const now = [...new Set(added.map((action) => (families.has(actionFamily(action)) ? action : stemOf(action))))];
  if (was.length > 0 && now.length > 0) return { code: "check-actions-renamed", values: { ...among, was, now } };
  if (was.length > 0) return { code: "check-actions-missing", values: { ...among, actions: was } };
  if (now.length > 0) return { code: "check-actions-new", values: { ...among, actions: now } };
  const kind = (["item", "tool"] as const).find((own) =>
    hasGone(
      (action) => actionTraits(action, layout.actionKinds).kind === own && logged.actions.includes(action),
      shareWithKind(logged, layout, own),
    ),
  );
  return kind && { code: "check-kind-missing", values: { ...among, kind } };
}

/** How many of the logs have each action that the model does not know. */
export function unknownCounts(logged: LoggedItem, logs: readonly ReadonlySet<string>[]): Map<string, number> {
  const known = new Set(logged.actions);
  const unknown = logs.flatMap((actions) => [...actions].filter((action) => !known.has(action)));
  return rollup(
    unknown,
    ({ length }) => length,
    (action) => action,
  );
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
    return { name, actions: own, share: max(own, (action) => shares.get(action)) || (bounds ? 0.7 : 0) };
  });
}

/** P(count > 0) ≥ mean² / (mean² + sd²), by Cauchy and Schwarz, from the scale of the feature that counts them. */
function shareWithKind({ scales }: LoggedItem, { features }: FeatureLayout, kind: "item" | "tool"): number {
  const { mean = 0, sd = 0 } = scales[features.item.indexOf(`${kind} actions`)] ?? {};
  return mean ** 2 / (mean ** 2 + sd ** 2);
}
