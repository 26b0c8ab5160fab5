import type { RunAside } from "./aside/threads.ts";
import type { JobRunner } from "./jobs/runner.ts";
import type { ObjectStore } from "./store/object-store.ts";

/** What every route's handler is given to work with. */
export interface Services {
  store: ObjectStore;
  /** Signs tokens. */
  secret: string;
  /** Runs batch jobs. Without one, the app refuses them. */
  jobs?: JobRunner;
  aside: RunAside;
}
