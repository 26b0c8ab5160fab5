/** The store could not do what was asked, and a later try may succeed. The message holds none of the users' data. */
export class StoreError extends Error {
  override readonly name: string = "StoreError";
}

/** For a call whose result is only advice. */
export function ignoreStoreFault(error: unknown): undefined {
  if (!isStoreFault(error)) throw error;
}

/** Node marks its file and network errors with `syscall`, and the AWS SDK marks its own with `$metadata`. */
export function isStoreFault(error: unknown): error is Error {
  // A write failed, and so did clearing up after it.
  if (error instanceof SuppressedError) return isStoreFault(error.error);
  return error instanceof StoreError || (error instanceof Error && ("syscall" in error || "$metadata" in error));
}
