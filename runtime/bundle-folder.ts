import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { type Bundle, MANIFEST_FILE, readBundle } from "../core/bundle.ts";
import { InputError, isInputError } from "../core/errors.ts";

export async function openBundle(folder: string): Promise<Bundle> {
  try {
    return await readBundle((name) => readFile(join(folder, name)).catch(ignoring("ENOENT", "ENOTDIR")));
  } catch (error) {
    throw isInputError(error) ? new InputError(`${folder}: ${error.message}`) : error;
  }
}

/** Refuses a folder that holds anything but an earlier bundle, because saving replaces it. */
export async function checkBundleDestination(folder: string): Promise<void> {
  const names = (await readdir(folder).catch(ignoring("ENOENT"))) ?? [];
  if (names.length === 0) return;
  const earlier = names.includes(MANIFEST_FILE) ? await openBundle(folder).catch(() => undefined) : undefined;
  const other = names.find((name) => !earlier?.files.has(name) && name !== ".DS_Store");
  if (other !== undefined) {
    throw new InputError(
      `${folder} holds ${other}, which is no part of a whole model bundle. Choose a new or empty folder.`,
    );
  }
}

/** Writes beside the folder and then renames, so that a failure leaves no half-written bundle. */
export async function saveBundle(bundle: Bundle, folder: string): Promise<void> {
  await checkBundleDestination(folder);
  const destination = resolve(folder);
  await mkdir(dirname(destination), { recursive: true });
  const staging = await mkdtemp(join(dirname(destination), `.${basename(destination)}-`));
  try {
    await mkdir(join(staging, "new"));
    for (const [name, bytes] of bundle.files) await writeFile(join(staging, "new", name), bytes, { flush: true });
    await rename(destination, join(staging, "old")).catch(ignoring("ENOENT"));
    await rename(join(staging, "new"), destination);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

function ignoring(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
}
