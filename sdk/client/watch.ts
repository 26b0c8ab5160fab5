/** Subscriptions by polling with ETags, which needs no open connection and so works on Lambda. */
import { ApiError, isPassing, pause, withDeadline } from "./retry.ts";

export interface WatchOptions {
  /** Between one answer and the next request. 2,000 by default. */
  intervalMs?: number;
  /** Use only the first so many minutes of each log. */
  minutes?: number;
  /** Called whenever the server says that nothing has changed, so that a page can tell a quiet class from a lost connection. */
  onUnchanged?: () => void;
  /** Watching goes on after a fault that may pass, such as having no model yet, and ends after any other. */
  onError?: (error: unknown) => void;
}

export type StopWatching = () => void;

/** A poll that hangs is dropped and sent again. It may only be slow, so each that is dropped gives the next a little longer. */
const LEAST_PATIENCE_MS = 8000;
const MOST_PATIENCE_MS = 120_000;

/** `poll` resolves to `undefined` where nothing has changed since its last call. */
export function watch<T>(
  poll: (signal: AbortSignal) => Promise<T | undefined>,
  onChange: (value: T) => void,
  { intervalMs = 2000, onUnchanged, onError = console.error }: WatchOptions,
): StopWatching {
  const stopping = new AbortController();
  const { signal } = stopping;
  let patience = LEAST_PATIENCE_MS;
  const pollOnce = async (): Promise<void> => {
    const started = performance.now();
    const deadline = withDeadline(patience, signal);
    const value = await poll(deadline)
      .catch((error) =>
        Promise.reject(deadline.aborted ? new ApiError(0, "The server did not answer in time.") : error),
      )
      .finally(() => {
        const next = Math.ceil((performance.now() - started) * (deadline.aborted ? 1.25 : 3));
        patience = Math.min(MOST_PATIENCE_MS, Math.max(LEAST_PATIENCE_MS, next));
      });
    if (signal.aborted) return;
    if (value === undefined) onUnchanged?.();
    else onChange(value);
  };
  const report = (error: unknown): void => {
    if (signal.aborted) return;
    if (error instanceof ApiError && !isPassing(error) && error.code !== "no-model") stopping.abort();
    onError(error);
  };
  void (async () => {
    while (!signal.aborted) {
      // Nobody is looking at a hidden page, and every poll is a request to pay for.
      if (!globalThis.document?.hidden) await pollOnce().catch(report);
      await pause(intervalMs, signal);
    }
  })();
  return () => stopping.abort();
}
