/** Subscriptions by polling with ETags, which needs no open connection and so works on Lambda. */
import { ApiError, isPassing, pause } from "./retry.ts";

export interface WatchOptions {
  /** Between one answer and the next request. 2,000 by default. */
  intervalMs?: number;
  /** Use only the first so many minutes of each log. */
  minutes?: number;
  /** Watching goes on after a fault that may pass, such as having no model yet, and ends after any other. */
  onError?: (error: unknown) => void;
}

export type StopWatching = () => void;

/** `poll` resolves to `undefined` where nothing has changed since its last call. */
export function watch<T>(
  poll: (signal: AbortSignal) => Promise<T | undefined>,
  onChange: (value: T) => void,
  { intervalMs = 2000, onError = console.error }: WatchOptions,
): StopWatching {
  const stopping = new AbortController();
  const { signal } = stopping;
  const pollOnce = async (): Promise<void> => {
    const value = await poll(signal);
    if (value !== undefined && !signal.aborted) onChange(value);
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
