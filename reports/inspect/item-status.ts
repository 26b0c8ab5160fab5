/** Where an item stands in its bank, and where its curve came from when that is not these students' marks alone. */
import { versionOf } from "../../core/bank/item.ts";
import { counted } from "../../core/text.ts";
import type { ItemFacts } from "./item-facts.ts";

export interface Status {
  tag: string;
  explanation: string;
}

export function statusesOf(item: ItemFacts): Status[] {
  const { bank, isKnown, curve } = item;
  const isEdited = curve !== undefined && bank !== undefined && versionOf(bank) !== versionOf(curve);
  return [
    bank?.retired && { tag: "Retired", explanation: "It is no longer served." },
    isEdited && {
      tag: "Edited",
      explanation: `The bank has version ${versionOf(bank)}, which the model has not learnt.`,
    },
    !isKnown && { tag: "Not yet seen", explanation: "The model knows nothing of it." },
    sourceOf(item),
  ].filter((status) => typeof status === "object");
}

function sourceOf({ source, students, curve, family }: ItemFacts): Status | undefined {
  const borrowed = (from: string): Status => ({
    tag: "Borrowed",
    explanation:
      students > 0
        ? `It has few marks, so its curve leans on ${from}.`
        : `It has no marks yet, so its curve is from ${from}.`,
  });
  switch (source) {
    case undefined:
      return undefined;
    case "family":
      return borrowed(`the other variants of ${family ?? "its question"}`);
    case "earlierVersion":
      return borrowed("its earlier version");
    case "bank":
      return borrowed("the rest of the bank");
    case "imported":
      return {
        tag: "Imported",
        explanation: `Its curve is from the bank's parameters${students > 0 ? ", updated by these students' marks" : ""}.`,
      };
    case "anchor":
      // Most items of a retrained bank are added to, which is not worth a note on each.
      if (students > 0) return undefined;
      return {
        tag: "Carried over",
        explanation: `Nobody had it this time. Its curve is the earlier model's${curve?.students ? `, from ${counted(curve.students, "student")}` : ""}.`,
      };
  }
}
