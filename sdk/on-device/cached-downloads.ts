/** Downloads that are kept in the Cache API. Where that is missing or full, they last as long as the page. */
import type { Bundle } from "../../core/bundle.ts";
import type { ScoringContext } from "../../protocol/attempts.ts";
import { packBundle, unpackBundle } from "../../protocol/packed-bundle.ts";

const MODELS = { name: "workings-models-1", size: 8 };
const CONTEXTS = { name: "workings-contexts-1", size: MODELS.size };
const RUNTIME = { name: "workings-runtime-1", size: 1 };
type CacheSpec = typeof MODELS;

export async function keepModel(attempt: string, bundle: Bundle): Promise<Bundle> {
  await writeCache(MODELS, attempt, packBundle(bundle));
  return bundle;
}

export async function keptModel(attempt: string): Promise<Bundle | undefined> {
  const zip = await readCache(MODELS, attempt);
  return zip && unpackBundle(zip).catch(() => undefined);
}

export const keepContext = (attempt: string, context: ScoringContext): Promise<void> =>
  writeCache(CONTEXTS, attempt, new TextEncoder().encode(JSON.stringify(context)));

export async function keptContext(attempt: string): Promise<ScoringContext | undefined> {
  const json = await readCache(CONTEXTS, attempt);
  return json && JSON.parse(new TextDecoder().decode(json));
}

export async function forgetModel(attempt: string): Promise<void> {
  await Promise.allSettled(
    [MODELS, CONTEXTS].map(async ({ name }) => (await caches.open(name)).delete(addressOf(attempt))),
  );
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
