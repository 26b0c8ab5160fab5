/** What sets a strategy apart, as phrases with no subject, and why an item has no strategies. */
import { counted, formatList, formatNumber } from "../text.ts";
import type { Catalogue } from "./catalogue.ts";

/** What a student did. Controls count from 1, in the order that an action lists their settings. */
export type Deed =
  | { kind: "action"; action: string }
  | { kind: "controls"; changed: number[]; action: string }
  | { kind: "answer" | "return" | "eachControl" | "oneControl" | "severalControls" | "anyControl" };

/** `is` says whether the phrase is stated or denied. */
export interface Claim {
  is: boolean;
}

const DEEDS = {
  answer: "answered",
  return: "came back to the item",
  eachControl: "tried each control alone",
  oneControl: "tried a control alone",
  severalControls: "changed several controls at once",
  anyControl: "changed a control",
};

const DEEDS_UNDONE = {
  answer: "never answered",
  return: "never came back to the item",
  eachControl: "did not try each control alone",
  oneControl: "never tried a control alone",
  severalControls: "never changed several controls at once",
  anyControl: "never changed a control",
};

function did(deed: Deed): string {
  if (deed.kind === "action") return `used “${deed.action}”`;
  if (deed.kind !== "controls") return DEEDS[deed.kind];
  if (deed.changed.length === 0) return `ran it with no control changed (“${deed.action}”)`;
  const controls = formatList(deed.changed.map(String));
  return deed.changed.length === 1 ? `tried control ${controls} alone` : `changed controls ${controls} together`;
}

const didNot = (deed: Deed): string =>
  deed.kind === "action" || deed.kind === "controls" ? `never ${did(deed)}` : DEEDS_UNDONE[deed.kind];

const named = (deed: Deed): string =>
  "action" in deed ? `“${deed.action}”` : deed.kind === "answer" ? "answering" : "coming back";

const seconds = (value: number, is: boolean): string => `${is ? "at least" : "under"} ${formatNumber(value)} s`;

export const STRATEGIES_MESSAGES = {
  "strategy-did": ({ deed, is }: Claim & { deed: Deed }) => (is ? did(deed) : didNot(deed)),
  "strategy-repeated": ({ deed, times, is }: Claim & { deed: Deed; times: number }) =>
    `${deed.kind === "answer" ? "gave or changed an answer" : did(deed)} ${is ? `${times} or more times` : times === 2 ? "once at most" : `under ${times} times`}`,
  "strategy-began": ({ deed, is }: Claim & { deed: Deed }) => `${is ? "began" : "did not begin"} with ${named(deed)}`,
  "strategy-went": ({ from, to, is }: Claim & { from: Deed; to: Deed }) =>
    named(from) === named(to)
      ? `${is ? "repeated" : "never repeated"} ${named(to)} straight away`
      : `${is ? "went" : "never went"} straight from ${named(from)} to ${named(to)}`,
  "strategy-work": ({ actions, is }: Claim & { actions: number }) => {
    if (actions === 1) return is ? "did more than answer" : "did nothing but answer or leave";
    return is ? `took ${actions} or more actions` : `took at most ${counted(actions - 1, "action")}`;
  },
  "strategy-time": ({ at, is }: Claim & { at: number }) => `spent ${seconds(at, is)} on the item`,
  "strategy-first-pause": ({ at, is }: Claim & { at: number }) => `waited ${seconds(at, is)} before starting`,
  "strategy-pace": ({ at, is }: Claim & { at: number }) => `took ${seconds(at, is)} for each action`,

  "strategies-few-logs": ({ logs, needed }: { logs: number; needed: number }) =>
    `Finding strategies takes ${needed} students' logs, and this item has ${logs}.`,
  "strategies-only-answers": () =>
    "This item's logs show only answers and times, and the times fall into no separate groups.",
  "strategies-no-groups": () =>
    "Students differ in what they did and how long they took, but by degree: their logs fall into no separate groups.",
} satisfies Catalogue;
