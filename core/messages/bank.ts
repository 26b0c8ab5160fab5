/** Banks, and what was done with their items in training. */
import { counted, formatList, formatNumber, percent } from "../text.ts";
import type { Catalogue } from "./catalogue.ts";
import { MOST_NAMED } from "./marks-models.ts";

const LEFT_OUT = {
  otherVersion: "Work on an earlier version was left out",
  unknownVersion:
    "These were edited since the anchor, and its attempts are here again with nothing to say which version each saw. Give the attempts their versions. Meanwhile the work was left out",
  changed: "Work on items named as changed was left out",
};

const LENDERS = { earlierVersion: "its earlier version", family: "its family", bank: "the rest of the bank" };

export const BANK_MESSAGES = {
  "work-left-out": ({ items, reason }: { items: string[]; reason: keyof typeof LEFT_OUT }) =>
    `${LEFT_OUT[reason]}: ${formatList(items, MOST_NAMED)}.`,
  "log-models-dropped": () =>
    "The anchor reads logs, and this model does not. To keep that, train with logs as well as marks.",
  "items-kept": ({ items }: { items: string[] }) =>
    `Kept from the anchor, having no marks here: ${formatList(items, MOST_NAMED)}.`,
  "items-borrowed": ({ items, from }: { items: string[]; from: keyof typeof LENDERS }) =>
    `With no marks yet, each of these is judged by ${LENDERS[from]}: ${formatList(items, MOST_NAMED)}.`,
  "marks-seen-before": ({ share }: { share: number }) =>
    `The anchor had already been trained on ${percent(share)} of these marks. They count once.`,
  "marks-like-earlier-ones": ({ share }: { share: number }) =>
    `Some of these students were in the anchor too, so their marks count for ${percent(share)} less than new students' would.`,
  "parameters-imported": (values: { items: number; scalings: number[]; mean: number; sd: number }) =>
    `Imported the IRT parameters of ${counted(values.items, "item")}, with the scaling constant D = ${values.scalings.join(" or ")}, for students with mean ${formatNumber(values.mean)} and SD ${formatNumber(values.sd)}.`,
  "parameters-unused": () =>
    "The bank's IRT parameters were not used: the anchor has a scale of its own. Train without it to move to theirs.",
  "parameters-off-scale": (values: { mean: number; sd: number; slope: number; difficulty: string }) =>
    `The bank's IRT parameters do not suit students with mean ${values.mean} and SD ${values.sd}: the typical slope is ${values.slope} and the typical difficulty ${values.difficulty}. State the mean and SD of ability on the parameters' own scale, and give slopes in the same unit.`,
} satisfies Catalogue;
