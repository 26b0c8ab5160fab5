/** What training says of the models of marks, and why an estimate from them is thin. */
import { formatList } from "../text.ts";
import type { Catalogue } from "./catalogue.ts";

/** The message's values keep the whole list. */
export const MOST_NAMED = 20;

export const MARKS_MODEL_MESSAGES = {
  "few-students-with-marks": ({ students }: { students: number }) =>
    `Only ${students} students had marks, so every estimate from marks is rough.`,
  "items-with-few-marks": ({ items, fewerThan }: { items: string[]; fewerThan: number }) =>
    `Fewer than ${fewerThan} students had a mark on: ${formatList(items, MOST_NAMED)}.`,
  "items-reversed": ({ items }: { items: string[] }) =>
    `Abler students did worse on these, so check their marking: ${formatList(items, MOST_NAMED)}.`,
  "forms-unlinked": ({ forms }: { forms: string[][] }) =>
    `These ${forms.length} forms have no item in common: ${forms.map((items) => formatList(items, 3)).join("; ")}. Their students were taken to be equally able. Unless the forms were given out at random, compare abilities only within a form. Five or more shared items would link them.`,
  "guessing-modelled": ({ items, chance }: { items: number; chance: number }) =>
    `Ability allows for guessing on ${items} ${items === 1 ? "item" : "items"}, which the weakest students get right about ${Math.round(100 * chance)}% of the time.`,
  "scale-linked": ({ items, mean, sd, error }: { items: number; mean: number; sd: number; error: number }) =>
    `Ability is on the anchor's scale, linked through ${items} items: this cohort's mean is ${mean.toFixed(2)} and its SD ${sd.toFixed(2)}. The link's standard error is ${error.toFixed(2)}.`,
  "link-items-drifted": ({ items }: { items: string[] }) =>
    `Left out of the link, having become easier or harder: ${formatList(items, MOST_NAMED)}.`,
  "link-weak": () => "So few shared items or students make a weak link.",

  "few-marks-on-item": ({ students }: { students: number }) =>
    students === 0
      ? "No student had a mark on it in training."
      : `Only ${students} students had a mark on it in training.`,
  "few-students-on-scale": ({ students }: { students: number }) => `The scale rests on only ${students} students.`,
  "scale-unlinked": () =>
    "The model was trained on forms with no item in common, so abilities may be comparable only within a form.",
  "few-students-for-archetypes": ({ students }: { students: number }) =>
    `${students} students are too few to find any but the plainest groups.`,
  "no-likely-archetype": () => "No archetype is more likely than not.",
  "archetypes-not-told-apart": () => "Nothing in this student's work tells the archetypes apart yet.",
} satisfies Catalogue;
