import type * as Wire from "../../protocol/results.ts";
import { ROUTES } from "../../protocol/routes.ts";
import type { Transport } from "./transport.ts";

export interface ResultCalls {
  /**
   * The next finished attempts, from the start where there is no `cursor`. Each comes at least once, and again whenever
   * it changes or is rescored, so store them by `id`.
   *
   * @example
   * const { attempts, cursor, more } = await client.readFeed(await gradebook.cursor());
   * await gradebook.save(attempts, cursor);
   */
  readFeed(cursor?: string): Promise<Wire.FeedPage>;
  /**
   * One student's attempts in every test, oldest first, with growth where two are on one scale. A teacher's token names
   * the student by the `id` of an `attempt` in its cohort.
   */
  readHistory(of: { student: string } | { attempt: string }): Promise<Wire.StudentHistory>;
  /** An attempt's visits to items in order, with ability as it developed. */
  readTimeline(attempt: string): Promise<Wire.TimelineStep[]>;
}

export function resultCalls({ json }: Transport): ResultCalls {
  return {
    readFeed: (cursor) => json(ROUTES.readFeed, { query: { cursor } }),
    readHistory: (of) =>
      "student" in of ? json(ROUTES.readHistory, { json: of }) : json(ROUTES.readAttemptHistory, { path: of }),
    readTimeline: async (attempt) =>
      (await json<{ steps: Wire.TimelineStep[] }>(ROUTES.readTimeline, { path: { attempt } })).steps,
  };
}
