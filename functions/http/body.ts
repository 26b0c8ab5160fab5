/** Reads request bodies within the limits of size and nesting. */
import type { z } from "zod";
import { LIMITS } from "../../core/wire/limits.ts";
import { Refusal } from "./refusal.ts";

export async function readBody(request: Request): Promise<Uint8Array> {
  const stated = request.headers.get("Content-Length");
  checkSize(Number(stated));
  const body = stated === null ? await readUnsized(request) : new Uint8Array(await request.arrayBuffer());
  checkSize(body.length);
  return body;
}

export async function readJsonBody(request: Request): Promise<unknown> {
  const body = await readBody(request);
  checkNesting(body);
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body));
  } catch (error) {
    throw new Refusal("invalid-request", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

/** `place` names the value in a refusal: `body`, `query` or `path`. */
export function validated<T>(schema: z.ZodType<T>, value: unknown, place: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const causes = result.error.issues.slice(0, 3).map(({ path, message }) => {
    return `${[place, ...path].join(".").slice(0, 200)}: ${message.slice(0, 200)}`;
  });
  throw new Refusal("invalid-request", causes.join("; "));
}

async function readUnsized(request: Request): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function checkSize(bytes: number): void {
  if (bytes > LIMITS.bodyBytes)
    throw new Refusal("too-large", `A request body may hold ${LIMITS.bodyBytes / 2 ** 20} MiB.`);
}

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Counts brackets outside strings, so that a deep body is refused before anything recurses into it. */
function checkNesting(json: Uint8Array): void {
  let depth = 0;
  for (let i = 0; i < json.length && depth <= LIMITS.nesting; i++) {
    const byte = json[i];
    if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if (byte === QUOTE) for (i++; i < json.length && json[i] !== QUOTE; i++) if (json[i] === BACKSLASH) i++;
  }
  if (depth > LIMITS.nesting) throw new Refusal("invalid-request", `JSON may be nested ${LIMITS.nesting} deep.`);
}
