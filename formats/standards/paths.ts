/** Tells which paths hold xAPI, Caliper or QTI, without loading their readers. */
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";

const EXTENSIONS = /\.(json|jsonl|ndjson|xml)(\.gz)?$/i;
/** Hidden files, what macOS adds to an archive, and a QTI package's table of contents. */
const NOT_DATA = /(^|[\\/])(\.|__MACOSX|imsmanifest\.xml$)/i;

/** The file itself, or those in a folder at any depth, in the order that people number them. */
export async function standardsFiles(path: string): Promise<string[]> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  if (!isFolder) return EXTENSIONS.test(path) ? [path] : [];
  const names = await readdir(path, { recursive: true });
  return names
    .filter((name) => EXTENSIONS.test(name) && !NOT_DATA.test(name))
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => join(path, name));
}

export async function isStandardsPath(path: string): Promise<boolean> {
  return (await standardsFiles(path)).length > 0;
}
