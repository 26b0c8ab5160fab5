/** What sets a strategy apart, as phrases with no subject, and why an item has no strategies. */
import { counted, formatList, formatNumber } from "../text.ts";
import type { Catalogue } from "./catalogue.ts";

/** What a student did. Controls count from 1, in the order that an action lists their settings. */
export type Deed =
  | { kind: "actions"; actions: string[] }
  | { kind: "controls"; changed: number[]; controls: number; action: string }
  | { kind: "eachControl"; controls: number }
  | { kind: "answer" | "return" | "oneControl" | "severalControls" | "anyControl" };

/** `is` says whether the phrase is stated or denied. */
export interface Claim {
  is: boolean;
}

const DEEDS = {
  answer: "answered",
  return: "came back to the item",
  oneControl: "tried a control alone",
  severalControls: "changed several controls at once",
  anyControl: "changed a control",
};

const quoted = (action: string): string => `“${action}”`;

function did(deed: Deed): string {
  if (deed.kind === "actions") return `used ${formatList(deed.actions.map(quoted))}`;
  if (deed.kind === "eachControl") return `tried each of the ${deed.controls} controls alone`;
  if (deed.kind !== "controls") return DEEDS[deed.kind];
  const { changed, controls, action } = deed;
  if (changed.length === 0) return `tried the usual settings (${quoted(action)})`;
  if (changed.length === 1) return `tried control ${changed[0]} alone`;
  return `changed ${changed.length === controls ? "every control" : `controls ${formatList(changed.map(String))}`} at once`;
}

function didNot(deed: Deed): string {
  if (deed.kind === "actions") return `never used ${deed.actions.map(quoted).join(" or ")}`;
  return deed.kind === "eachControl" ? `did not try each of the ${deed.controls} controls alone` : `never ${did(deed)}`;
}

function named(deed: Deed): string {
  if (deed.kind === "actions") return formatList(deed.actions.map(quoted));
  return deed.kind === "controls" ? quoted(deed.action) : deed.kind === "answer" ? "answering" : "coming back";
}

/** The median length of some students' logs. */
export interface UsualLog {
  actions: number;
  seconds?: number;
}

const usualLog = ({ actions, seconds }: UsualLog): string =>
  counted(actions, "action") + (seconds ? ` in ${formatNumber(seconds)} s` : "");

const seconds = (value: number, is: boolean): string => `${is ? "at least" : "under"} ${formatNumber(value)} s`;

export const STRATEGIES_MESSAGES = {
  "strategy-did": ({ deed, is }: Claim & { deed: Deed }) => (is ? did(deed) : didNot(deed)),
  "strategy-repeated": ({ deed, times, is }: Claim & { deed: Deed; times: number }) =>
    `${deed.kind === "answer" ? "turned to the answer" : did(deed)} ${is ? `${times} or more times` : times === 2 ? "once at most" : `under ${times} times`}`,
  "strategy-began": ({ deed, is }: Claim & { deed: Deed }) => `${is ? "began" : "did not begin"} with ${named(deed)}`,
  "strategy-went": ({ from, to, is }: Claim & { from: Deed; to: Deed }) =>
    named(from) === named(to)
      ? `${is ? "repeated" : "never repeated"} ${named(to)} straight away`
      : `${is ? "went" : "never went"} straight from ${named(from)} to ${named(to)}`,
  "strategy-work": ({ actions, is }: Claim & { actions: number }) => {
    if (actions === 1) return is ? "worked on the item" : "took no action, unless to answer";
    return is ? `took ${actions} or more actions` : `took at most ${counted(actions - 1, "action")}`;
  },
  "strategy-time": ({ at, is }: Claim & { at: number }) => `spent ${seconds(at, is)} on the item`,
  "strategy-first-pause": ({ at, is }: Claim & { at: number }) => `waited ${seconds(at, is)} before starting`,
  "strategy-pace": ({ at, is }: Claim & { at: number }) => `took ${seconds(at, is)} for each action`,
  "strategy-usual-log": ({ own, others }: { own: UsualLog; others: UsualLog }) =>
    `They usually took ${usualLog(own)}, and the other students ${usualLog(others)}.`,

  "strategies-few-logs": ({ logs, needed }: { logs: number; needed: number }) =>
    `Finding strategies takes ${needed} students' logs, and this item has ${logs}.`,
  "strategies-only-answers": () =>
    "This item's logs show only answers and times, and the times fall into no separate groups.",
  "strategies-no-groups": () =>
    "Students differ in what they did and how long they took, but by degree: their logs fall into no separate groups.",
} satisfies Catalogue;
