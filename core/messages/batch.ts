/** What scoring a file or a batch job says of itself, and why a job fails. */

import { counted, formatList, formatNumber } from "../text.ts";
import type { Catalogue, NestedMessage } from "./catalogue.ts";
import { IDS_MUST_MATCH, type Tally, withTally } from "./files.ts";

export const BATCH_MESSAGES = {
  "batch-resumed": () => "Went on from the shards of an unfinished run.",
  "several-tests-scored": (_: Record<string, never>, advise) =>
    `The files hold several tests, and this one model scored them all.${advise("To keep one", "tests")}`,
  "batch-item-changed": ({ item, reasons }: { item: string; reasons: NestedMessage[] }, _, word) =>
    [`Item ${item} has changed, and does not move ability.`, ...reasons.map(word)].join(" "),
  "batch-more-changed": ({ items }: { items: string[] }) => `These items have changed too: ${formatList(items, 50)}.`,
  "attempts-warned": (values: Tally & { warning: NestedMessage }, _, word) =>
    withTally(`Attempts warned "${word(values.warning)}"`, values),
  "attempts-unscored": (values: Tally) =>
    withTally("Attempts that could not be scored, whose warnings say why", values),
  "rejected-rows-cut": ({ listed }: { listed: number }) =>
    `Only the first ${formatNumber(listed)} rejected rows are listed.`,
  /** A warning on an estimate. */
  "student-rows-rejected": () => "Some of this student's rows could not be read, and were left out.",

  "job-no-rows": ({ ofLogs }: { ofLogs: boolean }) =>
    `There is nothing to score: ${ofLogs ? "the log has no student's actions" : "there are no student's marks"} below its headings.`,
  "job-rows-unreadable": ({ problem }: { problem: string }) =>
    `Most of the rows could not be read. The commonest cause is that ${problem}.`,
  "job-ids-unmatched": ({ part }: { part: "marks" | "covariates" }) =>
    `The ${part} are of other students than the logs. ${IDS_MUST_MATCH}`,
  "job-other-items": ({ shared, of, examples }: { shared: number; of: number; examples: string[] }, advise) =>
    `This seems to be another test's work: ${shared === 0 ? "none" : `only ${formatNumber(shared)}`} of its ${counted(of, "item")} ` +
    `${shared > 1 ? "are" : "is"} among this test's, such as ${formatList(examples)}.` +
    advise("If the items are in another column", "itemColumn"),
  "job-items-differ": ({ differing, of }: { differing: number; of: number }) =>
    `This seems to be another test's work, or to be logged in another way: ${formatNumber(differing)} of its ${counted(of, "item")} ` +
    "no longer behave as they did when the model was trained.",
  "job-upload-missing": ({ file }: { file: string }) => `${file} has not been uploaded, or has expired.`,
  "job-maxima-differ": ({ file, item, max, itemMax }: { file: string; item: string; max: number; itemMax: number }) =>
    `${file}: ${item} is out of ${max} here, but out of ${itemMax} in the model.`,
  "job-shard-too-large": ({ megabytes }: { megabytes: number }) =>
    `Over ${megabytes} MB of rows fall in one shard. Check that the student column tells students apart.`,
  "job-model-withdrawn": () => "The model for these results has been withdrawn. Score the files again.",
  "job-worker-failed": () => "A worker failed, and the server's log says why. Start the job again to resume it.",
  "job-worker-died": () =>
    "A worker kept dying, perhaps for want of memory. The server's log says how. Start the job again to resume it.",
  "job-disk-full": () => "The server's disk is full. Once there is room, start the job again to resume it.",
  "job-store-failed": () => "The store kept failing, and the server's log says how. Start the job again to resume it.",
  /** Stands for a reason that quoted the input, once that has been erased or has expired. */
  "job-input-refused": () =>
    "The job's files could not be scored. The cause is no longer kept, as it may have quoted an erased student.",
  "job-upload-dropped": ({ file }: { file: string }) =>
    `${file} could not be read, so it was deleted in case it held an erased student. Check its header, and upload it again.`,
  "job-too-many-students": ({ limit }: { limit: number }) =>
    `A job may hold ${formatNumber(limit)} students. Divide them between jobs.`,
} satisfies Catalogue;
