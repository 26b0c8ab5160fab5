/**
 * Unpacks a workbook's XML parts within a limit. The zip libraries trust the sizes that a file declares, and go on
 * inflating past them; zlib stops at the limit whatever the file says. Offsets are those of PKWARE's APPNOTE, 4.3.
 */
import { inflateRawSync } from "node:zlib";
import { InputError } from "../../core/errors.ts";

const END_OF_DIRECTORY = Buffer.from("PK\x05\x06", "latin1");
const STORED = 0;

export function unzipXmlParts(file: string, bytes: Uint8Array, maxBytes: number): Map<string, Buffer> {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const tooLarge = new InputError(`${file}: the workbook unpacks to over the limit of ${maxBytes / 1e6} MB.`);
  const parts = new Map<string, Buffer>();
  const end = zip.lastIndexOf(END_OF_DIRECTORY);
  let room = maxBytes;
  let entry = zip.readUInt32LE(end + 16);
  for (let left = zip.readUInt16LE(end + 10); left > 0; left--) {
    const nameEnd = entry + 46 + zip.readUInt16LE(entry + 28);
    const name = zip.toString("utf8", entry + 46, nameEnd);
    if (/\.xml(\.rels)?$/.test(name)) {
      const header = zip.readUInt32LE(entry + 42);
      const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
      const packed = zip.subarray(start, start + zip.readUInt32LE(entry + 20));
      const part = zip.readUInt16LE(entry + 10) === STORED ? packed : inflateWithin(packed, room);
      room -= Math.max(part?.length ?? room, packed.length);
      if (!part || room <= 0) throw tooLarge;
      parts.set(name, part);
    }
    entry = nameEnd + zip.readUInt16LE(entry + 30) + zip.readUInt16LE(entry + 32);
  }
  return parts;
}

function inflateWithin(packed: Buffer, maxOutputLength: number): Buffer | undefined {
  try {
    return inflateRawSync(packed, { maxOutputLength });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_BUFFER_TOO_LARGE") throw error;
  }
}
