/** Why an item is held to have changed. Shares are from 0 to 1. */
import { counted, formatList, formatNumber, percent } from "../text.ts";
import type { Catalogue } from "./catalogue.ts";

/** The students whom the evidence is from. `latest` is set where it shows only in the last so many. */
export interface Among {
  students: number;
  latest?: true;
}

export interface Shares extends Among {
  observed: number;
  expected: number;
}

const among = ({ students, latest }: Among): string => `${latest ? "the latest " : ""}${counted(students, "student")}`;
const quote = (action: string): string => `"${action}"`;
const marks = (values: Shares): string =>
  `${among(values)} got ${percent(values.observed)} of its marks, where their other work predicts ${percent(values.expected)}`;
const times = (ratio: number): string =>
  ratio < 1 ? `${percent(ratio)} of the time` : `${formatNumber(Math.round(10 * ratio) / 10)} times as long`;

export const CHECK_MESSAGES = {
  "check-new-maximum": ({ was, now }: { was: number; now: number }) =>
    `Its marks now go up to ${formatNumber(now)}, and in the model it is out of ${formatNumber(was)}.`,
  "check-key-moved": (values: Among & { was: string; now: string }) =>
    `Its options have been reordered, or its key changed: ${quote(values.was)} used to earn the marks, and among ${among(values)} ${quote(values.now)} does.`,
  "check-marks-against-logs": (values: Shares) =>
    `Its key or its marking has changed: for ${percent(values.observed)} of ${among(values)}, the mark is the opposite of what such a log used to earn.`,
  "check-options-moved": (values: Shares & { option: string }) =>
    `Its options seem to have been reordered or reworded: of ${among(values)} who gave a wrong answer, ${percent(values.observed)} ended on ${quote(values.option)}, against ${percent(values.expected)} in training.`,
  "check-answers-moved": (values: Shares) =>
    `Its options seem to have been reordered, or it has been made harder: by the old key, ${marks(values)}.`,
  "check-leaked": (values: Shares & { ratio: number }) =>
    `It seems to have leaked: ${marks(values)}, and took ${times(values.ratio)} that their pace predicts.`,
  "check-easier": (values: Shares) => `It has become easier, so it may have leaked or been edited: ${marks(values)}.`,
  "check-harder": (values: Shares) => `It has become harder, so it may have been edited or re-keyed: ${marks(values)}.`,
  "check-unrelated": (values: Among) =>
    `Among ${among(values)}, the stronger no longer do better on it, so its key may be wrong or it may have leaked.`,
  "check-times": (values: Among & { ratio: number }) =>
    `Its times have changed: ${among(values)} took ${times(values.ratio)} ${values.ratio < 1 ? "that" : "as"} their pace on other items predicts.`,
  "check-actions-renamed": (values: Among & { was: string[]; now: string[] }) =>
    `Its actions seem to have been renamed: the logs of ${among(values)} have ${formatList(values.now.map(quote), 4)} in place of ${formatList(values.was.map(quote), 4)}.`,
  "check-actions-missing": (values: Among & { actions: string[] }) =>
    `Some of its events seem no longer to be logged or exported: the logs of ${among(values)} lack ${formatList(values.actions.map(quote), 4)}.`,
  "check-kind-missing": (values: Among & { kind: "item" | "tool" }) =>
    `Some of its events seem no longer to be logged or exported: the logs of ${among(values)} show no ${values.kind === "tool" ? "use of tools" : "work on it"}.`,
  "check-actions-new": (values: Among & { actions: string[] }) =>
    `It has new actions: the logs of ${among(values)} often have ${formatList(values.actions.map(quote), 4)}, which the model has not seen.`,
} satisfies Catalogue;
