import type { ActionEvent } from "../core/attempt.ts";
import { createVisits, type Visits } from "./capture/visits.ts";
import { watchPage } from "./capture/watch-page.ts";
import { openEventStore } from "./delivery/event-store.ts";
import { otherPages } from "./delivery/other-pages.ts";
import { createOutbox } from "./delivery/outbox.ts";
import { createSender, type Destination } from "./delivery/sender.ts";
import { guarded, type OnError } from "./guarded.ts";

export interface CaptureOptions extends Destination {
  /** Sees each event as it is recorded, with its time in seconds: for scoring on the device, or for debugging. */
  onEvent?(event: ActionEvent): void;
  /** Hears of every fault, since nothing is thrown. By default they go to `console.warn`. */
  onError?(error: unknown): void;
}

export interface Capture extends Pick<Visits, "enter" | "act" | "leave"> {
  /** Sends now. Resolves to true once the server holds every event so far, or to false when a try has failed. */
  flush(): Promise<boolean>;
  /** Leaves the current item, lets go of the page and flushes. What is still unsent waits for the next start. */
  stop(): Promise<boolean>;
}

/**
 * Records what the student does inside elements marked `data-workings-item`, and delivers it.
 * Without a page, as in server rendering, it does nothing.
 *
 * @param options `attempt` and `token` come from the attempt's ticket. `url` is the page's own origin by default.
 * @returns Controls for recording your own actions, and for sending. Nothing throws: faults go to `onError`.
 * @example
 * const capture = startCapture({ url: "https://workings.example.org", attempt: ticket.id, token: ticket.token });
 */
export function startCapture(options: CaptureOptions): Capture {
  if (typeof document === "undefined") return IDLE;
  // A fault in the host's own error handler has nowhere left to go.
  const report = guarded(
    (error: unknown) => (options.onError ?? console.warn)(error),
    () => {},
  );
  return guarded(start, report)(options, report) ?? IDLE;
}

const IDLE: Capture = { enter() {}, act() {}, leave() {}, flush: async () => false, stop: async () => false };

function start(options: CaptureOptions, report: OnError): Capture {
  if (!options.attempt || !options.token) throw new TypeError("Workings: startCapture needs an attempt and a token.");
  const running = new AbortController();
  const { signal } = running;
  const eventStore = otherPages(options.attempt).join(openEventStore(options.attempt, report));
  const outbox = createOutbox(options.attempt, createSender(options), eventStore, report);
  const notify = guarded((event: ActionEvent) => options.onEvent?.(event), report);
  const visits = createVisits((event) => {
    const time = !signal.aborted && outbox.add(event);
    if (time) notify({ ...event, time: time / 1000 });
  });

  // A hidden page may be closed or frozen with no further notice.
  const onVisibilityChange = (): void => {
    if (visits.current()) visits.act(document.visibilityState);
    if (document.hidden) outbox.sendBeforeClosing();
  };
  let interrupted: string | undefined;
  const onPageHide = (): void => {
    interrupted = visits.current();
    visits.leave();
    outbox.sendBeforeClosing();
  };
  document.addEventListener("visibilitychange", guarded(onVisibilityChange, report), { signal });
  addEventListener("pagehide", guarded(onPageHide, report), { signal });
  addEventListener("pageshow", () => interrupted && visits.enter(interrupted), { signal });
  addEventListener("online", outbox.flush, { signal });
  watchPage(visits, report, signal);

  return {
    enter: guarded(visits.enter, report),
    act: guarded(visits.act, report),
    leave: guarded(visits.leave, report),
    flush: outbox.flush,
    stop() {
      visits.leave();
      running.abort();
      return outbox.close();
    },
  };
}
