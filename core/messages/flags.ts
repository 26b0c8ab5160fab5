/** Flags and working styles, with their evidence. They say what the log shows, and never why. */
import { counted } from "../text.ts";
import type { Catalogue } from "./catalogue.ts";

/** What a student was compared with: the model's training cohort, their classmates, or nobody. */
export type FlagBasis = "model" | "classmates" | "default";

function duration(seconds: number): string {
  if (seconds < 90) return counted(Math.round(seconds), "second");
  return seconds < 7200 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour");
}

function usually({ usualSeconds, basis }: { usualSeconds?: number; basis: FlagBasis }): string {
  if (usualSeconds === undefined) return "";
  return ` ${basis === "classmates" ? "Classmates" : "Students"} usually take about ${duration(usualSeconds)}.`;
}

export const FLAG_MESSAGES = {
  idle: ({ seconds }: { seconds: number; item?: string; basis: FlagBasis }) =>
    `Nothing recorded for ${duration(seconds)}.`,
  stuck: (values: { item: string; seconds: number; usualSeconds?: number; basis: FlagBasis }) =>
    `On ${values.item} for ${duration(values.seconds)}.${usually(values)}`,
  "short-of-time": (values: { itemsLeft: number; secondsNeeded: number; secondsLeft: number; basis: FlagBasis }) =>
    `${counted(values.itemsLeft, "question")} to go, with ${duration(values.secondsLeft)} left. At the pace so far, that would take about ${duration(values.secondsNeeded)}.`,
  /** `seconds` and `usualSeconds` are medians over `items`. `of` counts the items answered. */
  rushing: (values: { items: string[]; of: number; seconds: number; usualSeconds?: number; basis: FlagBasis }) =>
    `Spent about ${duration(Math.max(1, values.seconds))} each on ${values.items.length} of ${counted(values.of, "question")}.${usually(values)}`,
  /** `of` counts the items that the student has moved on from. */
  skipping: ({ items, of }: { items: string[]; of: number }) =>
    `Moved on from ${items.length} of ${counted(of, "question")} with no answer.`,
} satisfies Catalogue;

/** Against other students on the same items. */
export type StyleLevel = "less" | "usual" | "more";

const STYLE_WORDS = {
  pace: { less: "takes more time than most", more: "works faster than most" },
  revisiting: { less: "seldom goes back to questions", more: "often goes back to questions" },
  tools: { less: "uses tools less than most", more: "uses tools more than most" },
  skipping: { less: "leaves fewer questions blank than most", more: "leaves more questions blank than most" },
};

export type StyleLevels = Partial<Record<keyof typeof STYLE_WORDS, StyleLevel>>;

const STYLE_PARTS = Object.entries(STYLE_WORDS);

export function styleLabel(levels: StyleLevels): string {
  const notable: string[] = [];
  for (const [part, words] of STYLE_PARTS) {
    const level = levels[part as keyof StyleLevels] ?? "usual";
    if (level !== "usual") notable.push(words[level]);
  }
  const text = notable.join("; ") || "works much as others do";
  return text[0].toUpperCase() + text.slice(1);
}

const PACING_PARTS = {
  blocks: { later: "last block", earlier: "the blocks before it" },
  "later-part": { later: "later half of the items", earlier: "the earlier half" },
};

export const FLAGS_MESSAGES = {
  ...FLAG_MESSAGES,
  "pacing-derived": ({ from }: { from: keyof typeof PACING_PARTS }) =>
    `Pacing's label was derived from the logs. A student is efficient who completed the ${PACING_PARTS[from].later}, with no item under its 5th-percentile time. The model reads only ${PACING_PARTS[from].earlier}.`,
} satisfies Catalogue;
