import type { ObjectStore } from "../store/object-store.ts";
import type { SigningSecret } from "./auth/signed.ts";
import type { OnMarks } from "./checks/triggers.ts";
import type { TimeScoring } from "./http/metrics.ts";
import type { JobRunner } from "./jobs/runner.ts";
import type { Tenant } from "./records/tenant.ts";
import type { RunInWorker } from "./workers/pool.ts";

/** What a route's handler is given to work with. Its stores stop at the request's deadline: keep them from later work. */
export interface Services {
  store: ObjectStore;
  /**
   * For a route that has no caller, and takes the tenant's name from a path or a signed link.
   *
   * @throws HttpError where the server has no such tenant, or no longer has it.
   */
  openTenant(name: string): Tenant;
  secret: SigningSecret;
  /** Runs batch jobs. Without one, the app refuses them. */
  jobs?: JobRunner;
  runInWorker: RunInWorker;
  onMarks: OnMarks;
  timeScoring: TimeScoring;
  isStoreReady(): Promise<boolean>;
}

/** Runs a task in a worker, and counts it as scoring. */
export const scoringInWorker =
  ({ timeScoring, runInWorker }: Services): RunInWorker =>
  (task, input) =>
    timeScoring(() => runInWorker(task, input));
