export interface StoredValue<T> {
  read(): T | undefined;
  write(value: T): void;
}

/** A JSON value that outlives a reload of this tab. Some cross-site frames are denied storage, and then it is forgotten. */
export function tabValue<T>(key: string): StoredValue<T> {
  const quietly = <Result>(work: () => Result): Result | undefined => {
    try {
      return work();
    } catch {}
  };
  return {
    read: () => quietly(() => JSON.parse(sessionStorage.getItem(key) ?? "")),
    write: (value) => quietly(() => sessionStorage.setItem(key, JSON.stringify(value))),
  };
}
