/** Open inputs to lines of results. A small input comes through here whole, and a large one a shard at a time. */
import type { Attempt } from "../core/attempt.ts";
import type { Manifest } from "../core/bundle.ts";
import { InputError } from "../core/errors.ts";
import type { Estimate } from "../core/estimate.ts";
import { itemStanding } from "../core/item-standing.ts";
import { type MarkedItem, maxMark } from "../core/marks/model.ts";
import { type Message, wordMessage } from "../core/messages/index.ts";
import { type ScoreOutcome, scoreEach } from "../core/score-each.ts";
import { chunkAttempts, chunkSizeFor, type Scorer } from "../core/scorer.ts";
import { assembleAttempts, type OpenInputs } from "../formats/logs/assemble.ts";
import type { ReadDiagnostics, RejectedRow } from "../formats/logs/diagnostics.ts";
import { csvText } from "../formats/table/write.ts";
import type { EstimatesTable } from "./estimates-table.ts";
import type { ScoringOptions } from "./job.ts";

const MAX_LISTED_REJECTIONS = 100_000;
const ROWS_REJECTED: Message = { code: "student-rows-rejected", values: {} };

export function modelItems({ logs, marks, pace }: Manifest): string[] {
  return [
    ...new Set([...(logs?.layout.items ?? []), ...(marks?.items ?? []), ...(pace?.items ?? [])].map(({ id }) => id)),
  ];
}

/** Gives a function that reads inputs as attempts for this model. It may be given a large input's students a group at a time. */
export function scoringReader(
  manifest: Manifest,
  { reading = {}, changed }: ScoringOptions,
  diagnostics: ReadDiagnostics,
): (inputs: OpenInputs) => Promise<Attempt[]> {
  const standing = itemStanding(manifest, { bank: reading.bank, changed });
  const trusted = manifest.marks?.items.filter(({ id }) => !standing.changeIn(id, {})) ?? [];
  checkMaxima("The item bank", reading.bank?.map(({ item, max }) => ({ id: item, max })) ?? [], trusted);
  const options = { ...reading, modelItems: modelItems(manifest) };
  const isForOneTest = !reading.tests && !reading.bank && !manifest.bank;
  const tests = new Set<string>();
  return async (inputs) => {
    if (inputs.marks) checkMaxima(inputs.marks.name, inputs.marks.items ?? [], trusted);
    const attempts = await assembleAttempts(inputs, options, diagnostics);
    for (const { test } of attempts) if (test !== undefined) tests.add(test);
    if (isForOneTest && tests.size > 1) diagnostics.note({ code: "several-tests-scored", values: {} });
    return attempts;
  };
}

/** A question that is out of another mark than in training is another question, or on another scale. */
function checkMaxima(
  name: string,
  items: { id: string; max?: number; maxInferred?: boolean }[],
  trusted: readonly MarkedItem[],
): void {
  const byId = new Map(items.filter(({ maxInferred }) => !maxInferred).map((item) => [item.id.toLowerCase(), item]));
  for (const known of trusted) {
    const stated = byId.get(known.id.toLowerCase());
    if (stated?.max === undefined) continue;
    const highest = maxMark(known);
    // Where training was told no maximum, its highest mark may have fallen short of the true one, though hardly by two thirds.
    const isPlausible = known.maxInferred && stated.max > highest && stated.max <= 3 * highest;
    if (stated.max !== highest && !isPlausible) {
      throw new InputError({
        code: "job-maxima-differ",
        values: { file: name, item: stated.id, max: stated.max, itemMax: highest },
      });
    }
  }
}

/** The messages that may be stored, since no erasure has to find them. */
export const impersonal = (messages: Message[]): Message[] => messages.filter(({ students }) => !students);

/** Yields the lines of a few attempts at a time, and counts their warnings in `diagnostics`. */
export async function* scoredLines(
  groups: AsyncIterable<readonly Attempt[]> | Iterable<readonly Attempt[]>,
  scorer: Scorer,
  table: EstimatesTable,
  { minutes, changed, reading, strict, format }: ScoringOptions,
  diagnostics: ReadDiagnostics,
  onScored?: (attempts: number) => void,
): AsyncGenerator<Buffer> {
  let done = 0;
  const waiting: Buffer[] = [];
  // A refusal of everyone is about the files or the options, and not about any one attempt. Lines wait until that is ruled out.
  let refusalOfAll: Message | undefined;
  for await (const attempts of groups) {
    for (const chunk of chunkAttempts(attempts, chunkSizeFor(scorer.bundle.manifest))) {
      const outcomes = await scoreEach(scorer, chunk, {
        minutes,
        changed,
        bank: reading?.bank,
        next: format === "jsonl",
      });
      if (outcomes.some((outcome) => "estimate" in outcome)) refusalOfAll = undefined;
      else if (strict && done === 0 && "refusal" in outcomes[0]) refusalOfAll = outcomes[0].refusal;
      done += chunk.length;
      const estimates = outcomes.map((outcome, row) => estimateOf(outcome, chunk[row], scorer, diagnostics));
      for (const estimate of estimates)
        if (diagnostics.studentsWithRejections.has(estimate.student)) warn(estimate, ROWS_REJECTED);
      waiting.push(table.lines(estimates));
      onScored?.(done);
      if (!refusalOfAll) yield* waiting.splice(0);
    }
  }
  if (refusalOfAll) throw new InputError(refusalOfAll);
}

/** An attempt that the scorer refuses gets an estimate with only a warning that says why. */
function estimateOf(
  outcome: ScoreOutcome,
  refused: Attempt,
  { bundle }: Scorer,
  diagnostics: ReadDiagnostics,
): Estimate {
  if ("estimate" in outcome) {
    for (const { code, values } of outcome.estimate.messages ?? []) {
      diagnostics.tally("attempts-warned", { warning: { code, values } });
    }
    return outcome.estimate;
  }
  diagnostics.tally("attempts-unscored", {});
  const { student, attempt, test } = refused;
  return warn({ student, model: bundle.id, attempt, test }, outcome.refusal);
}

function warn(estimate: Estimate, message: Message): Estimate {
  estimate.warnings = [...(estimate.warnings ?? []), wordMessage(message)];
  estimate.messages = [...(estimate.messages ?? []), message];
  return estimate;
}

/** The rows that are listed, from the first. */
export const listedRejections = (rejected: readonly RejectedRow[]): RejectedRow[] =>
  rejected.slice(0, MAX_LISTED_REJECTIONS);

/** Says that the list is cut short, where it is. */
export const rejectionsCut = (rejected: number): Message[] =>
  rejected > MAX_LISTED_REJECTIONS ? [{ code: "rejected-rows-cut", values: { listed: MAX_LISTED_REJECTIONS } }] : [];

export function rejectedCsv(rejected: readonly RejectedRow[]): string {
  return csvText([["file", "line", "reason"], ...rejected.map(({ file, line, reason }) => [file, line, reason])]);
}
