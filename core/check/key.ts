/** Whether an item's answers still mean what they did: which earn the marks, and how the wrong ones are shared. */
import { greatest, rollups } from "d3-array";
import { isPass } from "../marks/matrix.ts";
import { maxMark } from "../marks/model.ts";
import { softmaxInPlace } from "../maths.ts";
import type { Message } from "../messages/index.ts";
import { type CheckedItem, type Response, readableEstimate } from "./responses.ts";
import { logitVariance, testCount, testShift } from "./shift-test.ts";
import { FEWEST_STUDENTS, type Window } from "./windows.ts";

/** A log states its mark where the chance of the other is under this. No log is trusted beyond `LEAST_DOUBT`. */
const DOUBT = 0.15;
const LEAST_DOUBT = 0.02;
/** The SD, in logits, by which the rate of such surprises differs between cohorts. */
const SURPRISE_DRIFT = 0.5;
const LEAST_SURPRISE = { share: 0.15, logits: 2 };
/** One option is the key where this share of those who pass end on it. */
const KEY_SHARE = 0.8;

/** Marks that are the opposite of what the model is sure of, from the log. */
export function keyChange({ irt }: CheckedItem, window: Window): Message | undefined {
  if (!irt) return undefined;
  const stated = window.responses.flatMap((response) => {
    const { mark, isImplied } = response;
    const chance = readableEstimate(response)?.pCorrect ?? 0.5;
    const doubt = Math.min(chance, 1 - chance);
    if (mark === undefined || isImplied || doubt > DOUBT) return [];
    const passed = isPass(mark, maxMark(irt));
    const usedToPass = chance > 0.5;
    return {
      response,
      passed,
      usedToPass,
      expected: Math.max(doubt, LEAST_DOUBT),
      observed: Number(passed !== usedToPass),
    };
  });
  if (stated.length < FEWEST_STUDENTS) return undefined;
  const { z, size, observed, expected } = testShift(stated, SURPRISE_DRIFT ** 2);
  if (z < window.critical || observed < LEAST_SURPRISE.share || size < LEAST_SURPRISE.logits) return undefined;
  const among = window.among(stated.length);
  const was = usualOption(stated.filter((one) => one.usedToPass));
  const now = usualOption(stated.filter((one) => one.passed && !one.usedToPass));
  if (was !== undefined && now !== undefined && was !== now)
    return { code: "check-key-moved", values: { ...among, was, now } };
  return { code: "check-marks-against-logs", values: { ...among, observed, expected } };
}

function usualOption(some: readonly { response: Response }[]): string | undefined {
  const counts = rollups(
    some,
    ({ length }) => length,
    ({ response }) => response.option,
  );
  const [option, count = 0] = greatest(counts, ([, own]) => own) ?? [];
  return count >= KEY_SHARE * some.length ? option : undefined;
}

/** As SDs in logits: how far an unchanged option's share differs between cohorts, and the least change that matters. */
const OPTION_DRIFT = 0.2;
const LEAST_OPTION_SHIFT = 1;

/** Wrong options that have changed places, or a key that has moved to one of them before any marks have arrived. */
export function optionsChange({ irt, distractors }: CheckedItem, window: Window, ability: number): Message | undefined {
  const options = distractors.map(({ option }) => option);
  const chosen = window.responses.flatMap(({ log, option = "" }) =>
    log?.isEarnest !== false && options.includes(option) ? option : [],
  );
  if (!irt || chosen.length < FEWEST_STUDENTS) return undefined;
  const shares = distractors.map(({ intercept, slope }) => intercept + slope * ability);
  softmaxInPlace(shares);
  const wrongInTraining = (irt.students * chosen.length) / window.responses.length;
  const shifts = options.map((option, at) => {
    const variance = logitVariance(shares[at], wrongInTraining) + OPTION_DRIFT ** 2 * (1 + ability ** 2);
    return { option, ...testCount(chosen.filter((one) => one === option).length, chosen.length, shares[at], variance) };
  });
  const { option, z, size, observed, expected } = greatest(shifts, (one) => one.z) as (typeof shifts)[number];
  if (z < window.critical || size < LEAST_OPTION_SHIFT) return undefined;
  return { code: "check-options-moved", values: { ...window.among(chosen.length), option, observed, expected } };
}
