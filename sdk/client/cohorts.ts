import { flagsAt } from "../../core/flags/flag.ts";
import type { Ticket } from "../../protocol/attempts.ts";
import type * as Wire from "../../protocol/cohorts.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { allPages } from "./paged.ts";
import { type SheetCalls, sheetCalls } from "./sheets.ts";
import type { Transport } from "./transport.ts";
import { type StopWatching, type WatchOptions, watch } from "./watch.ts";

/** `cohort` is always the `id` that `openCohort` gave. */
export interface CohortCalls extends SheetCalls {
  /** Gets a cohort's id, and a token for its teacher. */
  openCohort(request: Wire.OpenCohortRequest): Promise<Ticket>;
  /** Every attempt of the cohort, with its progress, flags and estimate. */
  readCohort(cohort: string, options?: { minutes?: number }): Promise<Wire.CohortAttempt[]>;
  /** Calls back with the whole cohort now, and whenever any of it changes, or time raises a flag. */
  watchCohort(cohort: string, onChange: (attempts: Wire.CohortAttempt[]) => void, options?: WatchOptions): StopWatching;
  /** How the cohort went about one item: each student's mark, answer and strategy, and what the model says of those. */
  readCohortItem(cohort: string, item: string): Promise<Wire.CohortItem>;
}

export function cohortCalls(transport: Transport): CohortCalls {
  const { json } = transport;
  return {
    ...sheetCalls(transport),
    openCohort: (request) => json(ROUTES.openCohort, { json: request }),
    readCohort: async (cohort, { minutes } = {}) => (await cohortPoller(transport, cohort, minutes)()) ?? [],
    watchCohort: (cohort, onChange, options = {}) =>
      watch(cohortPoller(transport, cohort, options.minutes), onChange, options),
    async readCohortItem(cohort, item) {
      const read = (cursor?: string): Promise<Wire.CohortItem & { next?: string }> =>
        json(ROUTES.readCohortItem, { path: { cohort }, query: { item, cursor } });
      const all = await allPages(read);
      const { next, ...described } = all.find(({ students }) => students.length > 0) ?? all[0];
      return { ...described, students: all.flatMap(({ students }) => students) };
    },
  };
}

type HeldPage = Wire.CohortPage & { etag?: string };

/** Each call reads every page, and resolves to `undefined` if none has changed since the call before, nor has any flag. */
function cohortPoller(
  { send }: Transport,
  cohort: string,
  minutes: number | undefined,
): (signal?: AbortSignal) => Promise<Wire.CohortAttempt[] | undefined> {
  let held: HeldPage[] = [];
  let heldFlags = "";
  return async (signal) => {
    const pages: HeldPage[] = [];
    let now: number;
    do {
      const before = held[pages.length];
      const query = { minutes, cursor: pages.at(-1)?.next };
      const response = await send(ROUTES.readCohort, { path: { cohort }, query, held: before?.etag, signal });
      pages.push(response.status === 304 ? before : { ...(await response.json()), etag: response.headers.get("ETag") });
      // A teacher's clock may be wrong. An app that is called with no HTTP between shares the caller's.
      now = Date.parse(response.headers.get("Date") ?? "") || Date.now();
    } while (pages.at(-1)?.next);
    const attempts = pages.flatMap((page) => page.attempts).map((row) => withFlags(row, minutes ? undefined : now));
    const flags = attempts.map((row) => row.flags.map(({ text }) => text).join()).join("\n");
    const changed = flags !== heldFlags || pages.some((page, index) => page !== held[index]);
    held = pages;
    heldFlags = flags;
    return changed ? attempts : undefined;
  };
}

/** Without `now`, the flags are as at the row's last event. */
function withFlags(row: Wire.CohortRow, now?: number): Wire.CohortAttempt {
  const quietSeconds = now && row.lastEventAt ? Math.max(0, (now - Date.parse(row.lastEventAt)) / 1000) : undefined;
  return { ...row, quietSeconds, flags: flagsAt(row.flagSchedule ?? [], quietSeconds ?? 0) };
}
