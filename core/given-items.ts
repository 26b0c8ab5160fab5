/** An adaptive test's pool may be thousands of items, in one array that all of its attempts share. So that is read once. */
import { hashText } from "./random.ts";

interface GivenItems {
  ids: ReadonlySet<string>;
  /** The same for two lists of the same items. */
  key(): string;
}

/** A shorter list is a form, which is quick to read and which its owner may well change in place. */
const LEAST_KEPT = 200;

const kept = new WeakMap<readonly string[], GivenItems & { length: number }>();

export function givenItems(items: readonly string[]): GivenItems {
  const { length } = items;
  const known = kept.get(items);
  if (known?.length === length) return known;
  let key: string | undefined;
  const given = { length, ids: new Set(items), key: () => (key ??= `${length} ${hashText(JSON.stringify(items))}`) };
  if (length >= LEAST_KEPT) kept.set(items, given);
  return given;
}
