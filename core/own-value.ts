/** Ids are users' own, and may be such words as `constructor`. This file imports nothing, so that a page pays for no more. */
export function ownValue<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}
