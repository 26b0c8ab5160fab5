/** A cohort's jobs, kept up to date while any is running. */
import { isRunning, type Job } from "../../protocol/jobs.ts";
import type { Client } from "../../sdk/client/index.ts";
import { ApiError, isPassing } from "../../sdk/client/retry.ts";

export interface JobListeners {
  onChange(): void;
  /** A job that was seen running has ended. */
  onEnded(job: Job): void;
}

const POLL_MS = 1000;
const PATIENCE_MS = 7000;

export class JobList {
  /** The newest first. Undefined until they have been read. */
  jobs?: Job[];
  /** Why the last reading failed. */
  failure?: unknown;
  readonly #client: Client;
  readonly #listeners: JobListeners;
  #timer?: ReturnType<typeof setTimeout>;
  /** Rises with every change, so that a reading which began before one is not believed. */
  #version = 0;

  constructor(client: Client, listeners: JobListeners) {
    this.#client = client;
    this.#listeners = listeners;
  }

  async refresh(): Promise<void> {
    this.stop();
    const version = this.#version;
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      const jobs = await this.#read(signal);
      if (version === this.#version) this.#show(jobs);
    } catch (error) {
      if (version !== this.#version) return;
      const failure = signal.aborted ? new ApiError(0, "The server gave no answer.") : error;
      this.failure = failure;
      if (failure instanceof ApiError && isPassing(failure)) this.#timer = setTimeout(() => this.refresh(), POLL_MS);
      this.#listeners.onChange();
    }
  }

  put(job: Job): void {
    const jobs = this.jobs ?? [];
    const isKnown = jobs.some((each) => each.job === job.job);
    this.#show(isKnown ? jobs.map((each) => (each.job === job.job ? job : each)) : [job, ...jobs]);
  }

  async delete(id: string): Promise<void> {
    await this.#client.deleteJob(id).catch(unlessGone);
    this.#show(this.jobs?.filter(({ job }) => job !== id) ?? []);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#version++;
  }

  async #read(signal: AbortSignal): Promise<Job[]> {
    if (!this.jobs) return this.#client.listJobs({ signal });
    const latest = this.jobs.map((job) =>
      isRunning(job.state) ? this.#client.readJob(job.job, { signal }).catch(unlessGone) : job,
    );
    return (await Promise.all(latest)).filter((job) => job !== undefined);
  }

  #show(jobs: Job[]): void {
    this.stop();
    const wereRunning = new Set(this.jobs?.filter(({ state }) => isRunning(state)).map(({ job }) => job));
    this.jobs = jobs;
    this.failure = undefined;
    if (jobs.some(({ state }) => isRunning(state))) this.#timer = setTimeout(() => this.refresh(), POLL_MS);
    for (const job of jobs) if (wereRunning.has(job.job) && !isRunning(job.state)) this.#listeners.onEnded(job);
    this.#listeners.onChange();
  }
}

/** Another tab may have deleted it. */
function unlessGone(error: unknown): undefined {
  if (!(error instanceof ApiError && error.code === "not-found")) throw error;
}
