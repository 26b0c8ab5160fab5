import { promisify } from "node:util";
import { gzip } from "node:zlib";

const WORTH_COMPRESSING = 32_768;

/**
 * A large text, gzipped where the caller takes that. A class is a megabyte every few seconds, and a report can be more
 * than Lambda may return. The lowest level keeps most of the saving, in a fraction of the time of Hono's middleware.
 */
export async function textResponse(request: Request, text: string, headers: Record<string, string>): Promise<Response> {
  if (text.length < WORTH_COMPRESSING || !/\bgzip\b/.test(request.headers.get("Accept-Encoding") ?? ""))
    return new Response(text, { headers });
  const body = await promisify(gzip)(text, { level: 1 });
  return new Response(body, { headers: { ...headers, "Content-Encoding": "gzip" } });
}
