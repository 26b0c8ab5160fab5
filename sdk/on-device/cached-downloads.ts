/** Downloads that are kept in the Cache API. Where that is missing or full, they last as long as the page. */
import type { Bundle } from "../../core/bundle.ts";
import type { ScoringContext } from "../../protocol/attempts.ts";
import { packBundle, unpackBundle } from "../../protocol/packed-bundle.ts";
import { attemptCalls } from "../client/attempts.ts";
import { ApiError, isPassing } from "../client/retry.ts";
import { createTransport } from "../client/transport.ts";
import type { Destination } from "../delivery/sender.ts";

const MODELS = { name: "workings-models-1", size: 8 };
const CONTEXTS = { name: "workings-contexts-1", size: MODELS.size };
const RUNTIME = { name: "workings-runtime-1", size: 1 };
type CacheSpec = typeof MODELS;

/** The server is asked first, so that a grant that has been withdrawn is honoured whenever it can be heard. */
export async function loadModel({
  url = "",
  attempt,
  token,
}: Destination): Promise<{ bundle: Bundle; context: ScoringContext }> {
  try {
    const { downloadModel, readScoringContext } = attemptCalls(createTransport({ url, token }));
    const [bundle, context] = await Promise.all([downloadModel(attempt), readScoringContext(attempt)]);
    await writeCache(MODELS, attempt, packBundle(bundle));
    await writeCache(CONTEXTS, attempt, new TextEncoder().encode(JSON.stringify(context)));
    return { bundle, context };
  } catch (error) {
    const refused = error instanceof ApiError && !isPassing(error);
    const [zip, context] = refused
      ? []
      : await Promise.all([MODELS, CONTEXTS].map((cache) => readCache(cache, attempt)));
    if (!zip || !context) throw error;
    return { bundle: await unpackBundle(zip), context: JSON.parse(new TextDecoder().decode(context)) };
  }
}

export async function loadWasm(url: string | URL, version = ""): Promise<Uint8Array> {
  const cached = await readCache(RUNTIME, version);
  if (cached) return cached;
  const response = await fetch(url);
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (!WebAssembly.validate(bytes)) throw new Error(`Workings: ${url} is not ONNX Runtime's .wasm file.`);
  await writeCache(RUNTIME, version, bytes);
  return bytes;
}

async function readCache({ name }: CacheSpec, key: string): Promise<Uint8Array | undefined> {
  try {
    const response = await (await caches.open(name)).match(addressOf(key));
    return response && new Uint8Array(await response.arrayBuffer());
  } catch {
    return undefined;
  }
}

async function writeCache({ name, size }: CacheSpec, key: string, bytes: Uint8Array): Promise<void> {
  try {
    const cache = await caches.open(name);
    await cache.put(addressOf(key), new Response(bytes as BodyInit));
    for (const oldest of (await cache.keys()).slice(0, -size)) await cache.delete(oldest);
  } catch {
    // Scoring goes ahead from memory.
  }
}

const addressOf = (key: string): string => `/workings/${encodeURIComponent(key)}`;
