/** Warnings on an estimate, and why a part of it is thin. */
import type { Catalogue } from "./catalogue.ts";

/** A warning's wording never varies, so that a batch can count the attempts that each applies to. */
export const ESTIMATE_MESSAGES = {
  "unknown-items": () => "The log has items that the model does not know; they were left out.",
  "unknown-actions": () => "Many of the log's actions were not seen in training.",
  "log-untimed": () => "The log has no times, and the model was trained with them.",
  "times-too-long": () => "The log's times are far longer than those in training. Check that they are in seconds.",
  "times-too-short": () =>
    "The log's times are far shorter than those in training. Check that they are in seconds, and not in minutes.",
  "events-out-of-order": () => "The log's times run backwards. Give its events in the order that they happened.",
  "visits-not-logged": () => "The log does not show items being opened, and the logs in training did.",
  "covariates-missing": () => "The model was trained with covariates, and none was given.",
  "unknown-marks": () => "There are marks for items that the model does not know; they were left out.",
  "work-not-given": () => "There is work on items that the attempt was not given; it was left out.",
  "pretest-items": () => "Some items had no marks in training; they count towards ability once the model is retrained.",
  "changed-items": () => "Some items have changed since the model was trained; they do not count towards ability.",

  "item-changed": () => "This item has changed since the model was trained.",
  "item-other-version": ({ seen, learnt }: { seen: string; learnt: string }) =>
    `This is version ${seen} of the item, and the model learnt version ${learnt}.`,
  "item-edited-later": () => "This item was edited, and the model learnt it from attempts later than this one.",
  "item-other-key": () => "This item's key has changed since the model was trained.",
  "few-logs-in-training": ({ students }: { students: number }) => `The model learnt from only ${students} students.`,
  "no-other-work": () => "Nothing else is known of this student's work yet.",
  "little-work-so-far": () => "Too little is known of this student's work so far.",
  "low-effort": () => "The student skipped or guessed at many items, so this may be below what they can do.",
  "log-uninformative": () => "In training, this item's log said nothing clear of its mark.",
  "log-not-learnt": () => "In training, too few students' marks on this item differed for its log to be learnt.",
  "log-mostly-unknown": () => "Much of this log is actions not seen in training.",
  "item-only-opened": () => "The student has only opened this item.",
  "few-items-finished": () => "Too few items are finished to judge pace.",
} satisfies Catalogue;
