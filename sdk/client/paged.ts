/** Reads answers that come in pages. */
import type { Bundle } from "../../core/bundle.ts";
import type { Endpoint } from "../../protocol/routes.ts";
import type { Transport } from "./transport.ts";

/**
 * @param lengthOf The whole list's length, where a cursor is a position in it. If it changes, the reading starts again.
 * @param first The first page, where the caller holds it already.
 */
export async function allPages<Page extends { next?: string }>(
  read: (cursor?: string) => Promise<Page>,
  lengthOf: (page: Page) => number = () => 0,
  first?: Page,
): Promise<Page[]> {
  let pages = [first ?? (await read())];
  for (let last = pages[0]; last.next; last = pages[pages.length - 1]) {
    const page = await read(last.next);
    pages = lengthOf(page) === lengthOf(last) ? [...pages, page] : [await read()];
  }
  return pages;
}

/** The list that each page holds under `field`. */
export async function wholeList<Row>(
  { json }: Transport,
  endpoint: Endpoint,
  field: string,
  query: object = {},
): Promise<Row[]> {
  type Page = Record<string, Row[]> & { next?: string };
  const pages = await allPages((cursor) => json<Page>(endpoint, { query: { ...query, cursor } }));
  return pages.flatMap((page) => page[field]);
}

export async function wholeBundle(pages: AsyncIterable<Uint8Array<ArrayBuffer>>): Promise<Bundle> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  for await (const part of pages) parts.push(part);
  const { unpackBundle } = await import("../../protocol/packed-bundle.ts");
  return unpackBundle(new Uint8Array(await new Blob(parts).arrayBuffer()));
}
