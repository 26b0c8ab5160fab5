/** Unpacks a workbook's XML parts within a limit, whatever sizes the file declares. */
import { fromBufferPromise } from "yauzl";
import { InputError } from "../../../core/errors.ts";

export async function unzipXmlParts(file: string, bytes: Uint8Array, maxBytes: number): Promise<Map<string, Buffer>> {
  const tooLarge = new InputError({ code: "workbook-too-large", values: { place: file, megabytes: maxBytes / 1e6 } });
  const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const zip = await fromBufferPromise(content, { validateEntrySizes: false });
  const entries = (await Array.fromAsync(zip.eachEntry())).filter(({ fileName }) => /\.xml(\.rels)?$/.test(fileName));
  // Entries may overlap, so what is read counts as well as what it unpacks to.
  const declared = entries.reduce((sum, entry) => sum + Math.max(entry.uncompressedSize, entry.compressedSize), 0);
  if (declared > maxBytes) throw tooLarge;
  const parts = new Map<string, Buffer>();
  for (const entry of entries) {
    const part = Buffer.alloc(entry.uncompressedSize);
    let size = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      if (size < part.length) chunk.copy(part, size);
      size += chunk.length;
      if (size > maxBytes) throw tooLarge;
    }
    if (size !== part.length) throw new Error(`${entry.fileName} is not the size that the archive declares.`);
    parts.set(entry.fileName, part);
  }
  return parts;
}
