/** Models are immutable, and stored under their content hash. */
import { buffer } from "node:stream/consumers";
import type { Bundle } from "../../core/bundle.ts";
import type { Scorer } from "../../core/scorer.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { unpackBundle } from "../../protocol/packed-bundle.ts";
import { HttpError } from "../http/http-error.ts";
import { scorerFor } from "../scorers.ts";
import type { Tenant } from "./tenant.ts";

const modelKey = (tenant: Tenant, model: string): string => tenant.folder("models") + model;
const partsFolder = (tenant: Tenant, model: string): string => `${tenant.folder("model-parts")}${model}/`;

export async function loadBundle(tenant: Tenant, model: string): Promise<Bundle> {
  return unpackBundle(await storedZip(tenant, model));
}

export const loadScorer = (tenant: Tenant, model: string): Promise<Scorer> =>
  scorerFor(model, () => storedZip(tenant, model));

export async function storedZip(tenant: Tenant, model: string): Promise<Uint8Array> {
  const found = await tenant.store.get(modelKey(tenant, model));
  if (!found) throw new HttpError("no-model", `Model ${model} is not in the store. Upload it, then publish it.`);
  return found.body;
}

/** A packed bundle comes in parts, each within Lambda's limit on a request. */
export function saveModelPart(tenant: Tenant, model: string, part: number, bytes: Uint8Array): Promise<void> {
  return tenant.store.put(partsFolder(tenant, model) + part, bytes);
}

/** Joins the first `count` parts, or finds the zip that an earlier call stored. */
export async function joinModelParts(tenant: Tenant, model: string, count: number): Promise<Uint8Array> {
  const keys = Array.from({ length: count }, (_, part) => partsFolder(tenant, model) + part);
  const parts = (await Promise.all(keys.map((key) => tenant.store.get(key)))).flatMap((part) => part?.body ?? []);
  return count === 0 || parts.length < count ? storedZip(tenant, model) : Buffer.concat(parts);
}

/** One part of a stored model, and whether more follow. */
export async function readModelPart(tenant: Tenant, model: string, part: number): Promise<[Uint8Array, boolean]> {
  const start = part * LIMITS.pageBytes;
  const stream = await tenant.store.read(modelKey(tenant, model), { start, end: start + LIMITS.pageBytes + 1 });
  if (!stream) throw new HttpError("no-model", `Model ${model} is not in the store.`);
  const bytes = await buffer(stream);
  return [bytes.subarray(0, LIMITS.pageBytes), bytes.length > LIMITS.pageBytes];
}

export async function saveModel(tenant: Tenant, model: string, zip: Uint8Array): Promise<void> {
  await tenant.store.putIf(modelKey(tenant, model), zip, undefined);
  await tenant.store.erase(partsFolder(tenant, model));
}
