/**
 * A model bundle is a manifest and the ONNX files that it lists. The manifest holds each file's SHA-256 and the bundle
 * is named by the manifest's, so one id pins every byte. A bundle holds no student's rows.
 */

import type { ProcessModel } from "./ability/model.ts";
import type { BankItem } from "./bank/item.ts";
import { BUNDLE_MIGRATIONS } from "./bundle-migrations.ts";
import { InputError } from "./errors.ts";
import type { LogModel } from "./logs/model.ts";
import type { MarksModel } from "./marks/model.ts";
import { currentVersion, migrate } from "./migrate.ts";
import type { ModelCard } from "./model-card.ts";
import type { PaceModel } from "./pace/model.ts";
import type { StrategiesModel } from "./strategies/model.ts";

export const BUNDLE_VERSION: number = currentVersion(BUNDLE_MIGRATIONS);
export const MANIFEST_FILE = "manifest.json";

export interface BundleContent {
  logs?: LogModel;
  marks?: MarksModel;
  /** What times, options and process scores add to the marks. */
  process?: ProcessModel;
  /** Usual times and habits, for speed, style and flags. */
  pace?: PaceModel;
  strategies?: StrategiesModel;
  /** The bank as it was in training, where one was given. */
  bank?: BankItem[];
  /** Items that were edited under the same version, and that `retrain` has learnt anew. */
  edits?: UnstatedEdit[];
  card: ModelCard;
}

export interface UnstatedEdit {
  item: string;
  /** When a check named it, in ISO 8601. An attempt that started earlier may have seen the item as it was before. */
  namedAt: string;
}

export interface Manifest extends BundleContent {
  format: "workings-bundle";
  version: number;
  /** SHA-256 by file name. */
  files: Record<string, string>;
}

export interface Bundle {
  /** The content hash. */
  id: string;
  manifest: Manifest;
  /** Every file by name, the manifest included. */
  files: ReadonlyMap<string, Uint8Array>;
}

export async function createBundle(content: BundleContent, graphs: Record<string, Uint8Array>): Promise<Bundle> {
  const hashes = await Promise.all(Object.entries(graphs).map(async ([name, bytes]) => [name, await sha256(bytes)]));
  const manifest = {
    format: "workings-bundle",
    version: BUNDLE_VERSION,
    files: Object.fromEntries(hashes),
    ...content,
  };
  const files = { ...graphs, [MANIFEST_FILE]: new TextEncoder().encode(JSON.stringify(manifest)) };
  return readBundle(async (name) => files[name as keyof typeof files]);
}

/**
 * Opens a bundle from wherever its files are kept, and checks them against the manifest. One from an earlier release is
 * migrated in memory, and keeps its id.
 *
 * @param readFile Gives a file's bytes by name, or undefined where there is no such file.
 * @throws InputError where a file is missing or has changed, or a later release wrote the bundle.
 * @example
 * const bundle = await readBundle(async (name) => (await fetch(`/model/${name}`)).bytes());
 */
export async function readBundle(readFile: (name: string) => Promise<Uint8Array | undefined>): Promise<Bundle> {
  const manifestBytes = await readFile(MANIFEST_FILE);
  if (!manifestBytes) throw new InputError(`This is not a model bundle: it has no ${MANIFEST_FILE}.`);
  const manifest = parseManifest(manifestBytes);
  const graphs = Object.entries(manifest.files).map(async ([name, hash]): Promise<[string, Uint8Array]> => {
    const bytes = /^[\w-]+\.onnx$/.test(name) ? await readFile(name) : undefined;
    if (!bytes) throw new InputError(`The model bundle is incomplete: ${name} is missing.`);
    if ((await sha256(bytes)) !== hash) throw new InputError(`The model bundle is damaged: ${name} has changed.`);
    return [name, bytes];
  });
  const files = new Map([[MANIFEST_FILE, manifestBytes], ...(await Promise.all(graphs))]);
  return { id: (await sha256(manifestBytes)).slice(0, 32), manifest, files };
}

export function bundleFile(bundle: Bundle, name: string): Uint8Array {
  const bytes = bundle.files.get(name);
  if (!bytes) throw new InputError(`The model bundle is incomplete: ${name} is missing.`);
  return bytes;
}

function parseManifest(bytes: Uint8Array): Manifest {
  let manifest: Manifest | null;
  try {
    manifest = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new InputError(`The model bundle is damaged: ${MANIFEST_FILE} is not JSON.`);
  }
  if (manifest?.format !== "workings-bundle" || !manifest.files) {
    throw new InputError(`This is not a model bundle: ${MANIFEST_FILE} belongs to something else.`);
  }
  return migrate<Manifest>(manifest, BUNDLE_MIGRATIONS, "The model bundle");
}

async function sha256(bytes: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
