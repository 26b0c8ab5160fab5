/** Keeps the models in use open. ONNX Runtime is loaded at the first estimate, so capture never waits for it. */
import { LRUCache } from "lru-cache";
import type { Bundle } from "../core/bundle.ts";
import { InputError } from "../core/errors.ts";
import type { Scorer } from "../core/scorer.ts";
import { loadBundle } from "./records/models.ts";
import type { Tenant } from "./records/tenant.ts";

/** A scorer that leaves the cache may still be in use, for at most as long as a request lasts. */
const RELEASE_AFTER_MS = 60_000;

/** A hash names the same bytes for every tenant, and callers take it from their own tenant's records. */
const scorers = new LRUCache<string, Scorer, Tenant>({
  max: 32,
  ignoreFetchAbort: true,
  fetchMethod: async (model, _stale, { context }) => openScorer(await loadBundle(context, model)),
  dispose: (scorer) => setTimeout(() => scorer.release(), RELEASE_AFTER_MS).unref(),
});

export function scorerFor(tenant: Tenant, model: string): Promise<Scorer> {
  return scorers.forceFetch(model, { context: tenant });
}

/** Refuses a bundle that would fail at its first estimate, while its publisher is still there to be told. */
export async function checkThatItScores(bundle: Bundle): Promise<void> {
  try {
    const scorer = await openScorer(bundle);
    await scorer.score([{ student: "", events: [] }]).finally(() => scorer.release());
  } catch (error) {
    throw new InputError(`The model bundle does not run: ${(error as Error).message}`);
  }
}

async function openScorer(bundle: Bundle): Promise<Scorer> {
  const [{ createScorer }, { loadOnnxRuntime }] = await Promise.all([
    import("../core/scorer.ts"),
    import("../runtime/onnx.ts"),
  ]);
  return createScorer(bundle, await loadOnnxRuntime());
}
