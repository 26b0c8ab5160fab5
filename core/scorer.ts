/** The one scorer: the CLI, the API, batch jobs and the browser all get their estimates from here. */

import { tabulateTheta } from "./ability/likelihood.ts";
import { MARKS_ONLY } from "./ability/model.ts";
import { createNextChooser } from "./adaptive/next.ts";
import { assembleEstimates, type LogReading, type Models, readingsOf } from "./assemble.ts";
import { type Attempt, firstMinutes } from "./attempt.ts";
import { scopeAttempt } from "./attempt-scope.ts";
import type { BankItem } from "./bank/item.ts";
import { type Bundle, bundleFile, type Manifest } from "./bundle.ts";
import type { ChangedItem } from "./check/result.ts";
import { checkedAttempt } from "./check-attempt.ts";
import type { Estimate } from "./estimate.ts";
import { itemStanding } from "./item-standing.ts";
import { extractFeatures } from "./logs/attempt-features.ts";
import { faultOf } from "./logs/estimates.ts";
import { indexLayout } from "./logs/layout.ts";
import { createMemberRunner, type MemberPredictions, type MemberRunner, TARGETS } from "./logs/member-runner.ts";
import { graphFile } from "./logs/model.ts";
import { isPretest, MARKS_GRAPH } from "./marks/model.ts";
import { scoreOmissions } from "./marks/omissions.ts";
import { createMarksScorer } from "./marks/scorer.ts";
import type { OnnxRuntime } from "./onnx-runtime.ts";
import { paceParts } from "./pace/estimate.ts";
import { createStrategyScorer } from "./strategies/estimate.ts";

export interface ScoreOptions {
  /** Use nothing after this many minutes of each attempt, and no marks. */
  minutes?: number;
  /**
   * Remember what each item's log gave, and run only the items that have changed since. For attempts that are scored again
   * and again as they are sat. The estimates are the same. Off by default.
   */
  cache?: boolean;
  /** The bank as it is now, where it has changed since training. Pass the same array each time, as it is indexed once. */
  bank?: readonly BankItem[];
  /** Items that `check` found to have changed. Their estimates say so, and they do not move ability. */
  changed?: readonly ChangedItem[];
  /** The share of students so far who were given each item, for adaptive tests' exposure control. */
  exposure?: Readonly<Record<string, number>>;
  /** Whether to choose the item to serve next. True by default. */
  next?: boolean;
}

export interface Scorer {
  readonly bundle: Bundle;
  /** One estimate for each attempt, in order. An estimate does not depend on the other attempts in the call. */
  score(attempts: readonly Attempt[], options?: ScoreOptions): Promise<Estimate[]>;
  /** For `checkModel`: what each attempt's logs say with no marks. Empty where the bundle has no log model. */
  readLogs(attempts: readonly Attempt[]): Promise<LogReading[]>;
  release(): Promise<void>;
}

export interface OpenModels extends Models {
  runner?: MemberRunner;
  release(): Promise<void>;
}

/**
 * In events. Networks need enough for batches of like length to fill. Without them, a chunk is best so small that its features
 * stay in the processor's cache, and are collected as young garbage.
 */
const CHUNK_SIZE = { withNetworks: 100_000, without: 20_000 };
/** An attempt's own features and estimate weigh about as much as this many events. */
const ATTEMPT_SIZE = 20;

/**
 * Opens a bundle's models. Call `release` when done with them.
 *
 * @param runtime From `loadOnnxRuntime` under Node, or `adaptOnnxRuntime` anywhere else.
 * @returns A scorer. Its `score` throws an InputError for a mark above its item's stated maximum, a mark or time that
 * is not a number, an attempt of over a million events, or `minutes` on a log with no times. A null mark or time is absent.
 * @throws InputError where the bundle reads a feature that this release lacks.
 * @example
 * const scorer = await createScorer(await openBundle("model"), await loadOnnxRuntime());
 * const [estimate] = await scorer.score([{ student: "0042", events }]);
 */
export async function createScorer(bundle: Bundle, runtime: OnnxRuntime): Promise<Scorer> {
  const models = await openModels(bundle, runtime);
  const { logs, runner, theta } = models;
  const chooseNext = theta && createNextChooser(theta.marks, theta.itemIndexes);
  const chunkSize = chunkSizeFor(bundle.manifest);
  const { pace } = bundle.manifest;
  const omissions = bundle.manifest.marks?.omissions;
  const pretest = new Set(theta?.marks.items.filter(isPretest).map(({ id }) => id));
  const isPretestItem = (id: string): boolean => pretest.has(id);
  const runMembers = async (attempts: readonly Attempt[], cache?: boolean): Promise<MemberPredictions[]> =>
    logs && runner
      ? runner.run(
          attempts.map((attempt) => extractFeatures(logs.index, attempt)),
          cache,
        )
      : [];
  return {
    bundle,
    async score(attempts, { minutes, cache, exposure, next = true, ...known } = {}) {
      const standing = itemStanding(bundle.manifest, known);
      const estimates: Estimate[] = [];
      for (const given of chunkAttempts(attempts.map(checkedAttempt), chunkSize)) {
        const scopes = given.map((attempt) =>
          scopeAttempt(
            minutes === undefined ? scoreOmissions(omissions, attempt) : firstMinutes(attempt, minutes),
            standing,
            isPretestItem,
          ),
        );
        const chunk = scopes.map(({ trusted }) => trusted);
        const memberPredictions = await runMembers(chunk, cache);
        const serving = { scopes, standing, exposure, chooseNext: next ? chooseNext : undefined };
        for (const [row, estimate] of (await assembleEstimates(models, chunk, memberPredictions, serving)).entries()) {
          // Pace reads the whole attempt: an item that has changed still takes time.
          const doubt = memberPredictions[row] && faultOf(memberPredictions[row].features);
          estimates.push(Object.assign(estimate, pace && paceParts(pace, given[row], { minutes, doubt })));
        }
      }
      return estimates;
    },
    async readLogs(attempts) {
      const readings: LogReading[] = [];
      for (const chunk of runner ? chunkAttempts(attempts, chunkSize) : []) {
        const unmarked = chunk.map((attempt) =>
          attempt.marks || attempt.choices ? { ...attempt, marks: undefined, choices: undefined } : attempt,
        );
        readings.push(...(await readingsOf(models, await runMembers(unmarked))));
      }
      return readings;
    },
    release: models.release,
  };
}

/** `withBaseline` is as for `createMemberRunner`. */
export async function openModels(bundle: Bundle, runtime: OnnxRuntime, withBaseline = false): Promise<OpenModels> {
  const { manifest, id } = bundle;
  const logs = manifest.logs && { model: manifest.logs, index: indexLayout(manifest.logs.layout) };
  const runner =
    logs &&
    (await createMemberRunner(
      logs.model,
      logs.index,
      (target) => bundleFile(bundle, graphFile(target)),
      runtime,
      withBaseline,
    ));
  const marks = manifest.marks && (await createMarksScorer(manifest.marks, bundle.files.get(MARKS_GRAPH), runtime));
  return {
    id,
    logs,
    runner,
    marks,
    theta: marks && tabulateTheta(marks.model, marks.curves, manifest.process ?? MARKS_ONLY),
    addStrategies: manifest.strategies && createStrategyScorer(manifest.strategies, logs?.index),
    async release() {
      await runner?.release();
      await marks?.release();
    },
  };
}

export const chunkSizeFor = ({ logs }: Manifest): number =>
  TARGETS.some((target) => logs?.[target]?.members.includes("network")) ? CHUNK_SIZE.withNetworks : CHUNK_SIZE.without;

export function* chunkAttempts<T extends Attempt>(
  attempts: readonly T[],
  chunkSize: number = CHUNK_SIZE.withNetworks,
): Generator<T[]> {
  let start = 0;
  let size = 0;
  for (let end = 1; end <= attempts.length; end++) {
    size += ATTEMPT_SIZE + attempts[end - 1].events.length;
    if (size < chunkSize && end < attempts.length) continue;
    yield attempts.slice(start, end);
    start = end;
    size = 0;
  }
}
