/** Keeps a device's scorer in step with the server: a model may be withdrawn, or an item named, while a test is sat. */
import type { Bundle } from "../../core/bundle.ts";
import type { OnnxRuntime } from "../../core/onnx-runtime.ts";
import { createScorer, type Scorer } from "../../core/scorer.ts";
import type { ScoringContext } from "../../protocol/attempts.ts";
import { scoreInContext } from "../../protocol/score-in-context.ts";
import { attemptCalls } from "../client/attempts.ts";
import { ApiError, isPassing, pause } from "../client/retry.ts";
import { createTransport } from "../client/transport.ts";
import type { Destination } from "../delivery/sender.ts";
import { forgetModel, keepContext, keepModel, keptContext, keptModel } from "./cached-downloads.ts";
import type { OnDeviceScorer } from "./scorer.ts";

const RECHECK_MS = 10_000;
/** On a slow line an estimate goes ahead, and the server's answer counts for the next. */
const PATIENCE_MS = 1000;

const isRefusal = (error: unknown): error is ApiError => error instanceof ApiError && !isPassing(error);

export async function followModel(
  { url = "", attempt, token }: Destination,
  loadRuntime: () => Promise<OnnxRuntime>,
): Promise<OnDeviceScorer> {
  const { downloadModel, readScoringContext } = attemptCalls(createTransport({ url, token }));
  const [first, runtime] = await Promise.all([firstContext(), loadRuntime()]);
  /** An estimate may still be running on one that has been replaced, so all are released together. */
  const opened: Scorer[] = [];
  let current = scoreBy(first);
  let checkedAt = performance.now();
  let checking: Promise<unknown> | undefined;
  await current;

  /** A token that has run out says nothing of the model. Any other refusal ends its use, offline too. */
  async function askServer(): Promise<ScoringContext> {
    try {
      const context = await readScoringContext(attempt);
      await keepContext(attempt, context);
      return context;
    } catch (error) {
      if (isRefusal(error) && error.status !== 401) await forgetModel(attempt);
      throw error;
    }
  }

  function firstContext(): Promise<ScoringContext> {
    return askServer().catch(
      async (error) => (!isRefusal(error) && (await keptContext(attempt))) || Promise.reject(error),
    );
  }

  async function bundleOf(model: string): Promise<Bundle> {
    const kept = await keptModel(attempt);
    return kept?.id === model ? kept : keepModel(attempt, await downloadModel(attempt));
  }

  async function scoreBy(context: ScoringContext): Promise<OnDeviceScorer["score"]> {
    if (opened.at(-1)?.bundle.id !== context.model)
      opened.push(await createScorer(await bundleOf(context.model), runtime));
    return scoreInContext(opened.at(-1) as Scorer, context);
  }

  async function check(): Promise<void> {
    try {
      current = scoreBy(await askServer());
    } catch (error) {
      if (isRefusal(error) && error.status !== 401) current = Promise.reject(error);
    }
    // While there is no model to score with, every estimate asks again.
    checkedAt = await current.then(
      () => performance.now(),
      () => Number.NEGATIVE_INFINITY,
    );
    checking = undefined;
  }

  return {
    async score(work, options) {
      if (!checking && performance.now() - checkedAt > RECHECK_MS && navigator.onLine !== false)
        checking = Promise.race([check(), pause(PATIENCE_MS)]);
      await checking;
      return (await current)(work, options);
    },
    release: async () => void (await Promise.all(opened.splice(0).map((scorer) => scorer.release()))),
  };
}
