/** One poll of a cohort, shared by the elements that show it. It knows when what it holds has gone stale. */

import type { Client, CohortAttempt, StopWatching } from "../../sdk/client/index.ts";
import { ApiError, isPassing } from "../../sdk/client/retry.ts";

export interface Snapshot {
  /** Absent until the first answer. */
  attempts?: CohortAttempt[];
  /** When the server last vouched for them. */
  heardAt?: Date;
  /** From the attempts' arrival to `heardAt`. So idle time stands still while nothing can be seen. */
  ageSeconds: number;
  /** The server has stopped answering, and is still being asked. */
  isStale?: boolean;
  /** Why the server has refused. It is no longer being asked. */
  refusal?: ApiError;
}

export interface Follower {
  api?: string;
  cohort?: string;
  /** Its token as it is now. */
  token(): unknown;
  receive(snapshot: Snapshot): void;
}

/** Two seconds between polls, and five for an answer. */
const STALE_AFTER_MS = 7000;
/** How often idle times are brought up to date in a class where nothing happens. */
const AGEING_SECONDS = 10;

const feeds = new Set<Feed>();

export class Feed {
  readonly #followers = new Map<Follower, Client>();
  #snapshot: Snapshot = { ageSeconds: 0 };
  #stop?: StopWatching;
  #staleTimer?: ReturnType<typeof setTimeout>;

  static join(follower: Follower, client: Client): Feed {
    const isAlike = ({ api, cohort, token }: Follower): boolean =>
      api === follower.api && cohort === follower.cohort && token() === follower.token();
    const feed = [...feeds].find((one) => isAlike(one.#leader[0])) ?? new Feed();
    feed.#followers.set(follower, client);
    follower.receive(feed.#snapshot);
    if (!feeds.has(feed)) feed.restart();
    feeds.add(feed);
    return feed;
  }

  leave(follower: Follower): void {
    const wasLeader = this.#leader[0] === follower;
    this.#followers.delete(follower);
    if (this.#followers.size === 0) {
      this.#halt();
      feeds.delete(this);
    } else if (wasLeader) this.restart();
  }

  /** Drops a request that may be hanging, and asks again now. */
  restart = (): void => {
    this.#halt();
    const [{ cohort = "" }, client] = this.#leader;
    let arrivedAt = 0;
    const onChange = (attempts: CohortAttempt[]): void => {
      arrivedAt = performance.now();
      this.#hear({ attempts, ageSeconds: 0 }, true);
    };
    const onUnchanged = (): void => {
      const { attempts, ageSeconds: before, isStale } = this.#snapshot;
      const ageSeconds = (performance.now() - arrivedAt) / 1000;
      const isNews = isStale || Math.floor(ageSeconds / AGEING_SECONDS) > Math.floor(before / AGEING_SECONDS);
      this.#hear({ attempts, ageSeconds }, isNews);
    };
    const onError = (error: unknown): void => {
      const refusal = error instanceof ApiError && !isPassing(error) ? error : undefined;
      if (refusal) this.#halt();
      this.#publish({ isStale: !refusal, refusal });
    };
    this.#stop = client.watchCohort(cohort, onChange, { onUnchanged, onError });
    addEventListener("online", this.restart);
    document.addEventListener("visibilitychange", this.#awaitAnswer);
    this.#awaitAnswer();
    if (this.#snapshot.refusal) this.#publish({ attempts: undefined, refusal: undefined });
  };

  /** The poll is made with the first follower's client. */
  get #leader(): [Follower, Client] {
    return [...this.#followers][0];
  }

  #hear(news: Snapshot, isNews: boolean): void {
    this.#snapshot = { ...news, heardAt: new Date() };
    this.#awaitAnswer();
    if (isNews) this.#publish({});
  }

  #publish(changes: Partial<Snapshot>): void {
    this.#snapshot = { ...this.#snapshot, ...changes };
    for (const follower of this.#followers.keys()) follower.receive(this.#snapshot);
  }

  /** A hidden page does not poll, so it awaits nothing. */
  #awaitAnswer = (): void => {
    clearTimeout(this.#staleTimer);
    if (!document.hidden) this.#staleTimer = setTimeout(() => this.#publish({ isStale: true }), STALE_AFTER_MS);
  };

  #halt(): void {
    this.#stop?.();
    clearTimeout(this.#staleTimer);
    removeEventListener("online", this.restart);
    document.removeEventListener("visibilitychange", this.#awaitAnswer);
  }
}
