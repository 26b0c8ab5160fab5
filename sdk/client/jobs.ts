import {
  type FileLink,
  isRunning,
  JOB_LIMITS,
  JOB_ROUTES,
  type Job,
  type JobList,
  type JobRequest,
} from "../../protocol/jobs.ts";
import { ApiError, pause } from "./retry.ts";
import type { Transport } from "./transport.ts";

/** A browser's `File` is one. Under Node, `openAsBlob` gives content that is streamed from disk. */
export type JobFile = File | { name: string; content: Blob | Uint8Array | string };

export interface JobFiles extends Omit<JobRequest, "logs" | "marks" | "covariates" | "outcomes"> {
  logs?: JobFile[];
  marks?: JobFile;
  covariates?: JobFile;
  outcomes?: JobFile;
}

export interface JobCalls {
  /**
   * Creates a batch job, uploads its files and starts it. Upload links are renewed as they age.
   *
   * @returns The job as it starts. A file that cannot be read fails the job later, and not this call.
   * @throws ApiError where the test has no model, the files are too large, or an upload keeps failing.
   * @example
   * const { job } = await client.submitJob({ test: "mock-1", logs: [file] });
   * const { result } = await client.waitForJob(job);
   */
  submitJob(request: JobFiles): Promise<Job>;
  /**
   * Reads the job every `intervalMs` (1,000 by default), and resolves once it is done, has failed or was cancelled: see
   * its `state`.
   *
   * @throws ApiError where the job is deleted, and the signal's reason where that is aborted.
   */
  waitForJob(
    job: string,
    options?: { onProgress?: (job: Job) => void; intervalMs?: number; signal?: AbortSignal },
  ): Promise<Job>;
  readJob(job: string, options?: { signal?: AbortSignal }): Promise<Job>;
  /** The newest first. */
  listJobs(options?: { signal?: AbortSignal }): Promise<Job[]>;
  /** Resumes a job that failed or was cancelled. */
  resumeJob(job: string): Promise<Job>;
  cancelJob(job: string): Promise<Job>;
  deleteJob(job: string): Promise<void>;
  /** Fetches `result.estimates` or `result.rejected`. */
  downloadJobFile(link: FileLink): Promise<Response>;
}

/** A quarter of a link's life, so that a file which is sent again after a long try still has a good link. */
const RENEW_AFTER_MS = (JOB_LIMITS.linkSeconds * 1000) / 4;

export function jobCalls({ send, json, follow }: Transport): JobCalls {
  const start = (job: string): Promise<Job> => json(JOB_ROUTES.startJob, { path: { job } });
  const read: JobCalls["readJob"] = (job, { signal } = {}) => json(JOB_ROUTES.readJob, { path: { job }, signal });

  /** A link expires, and on AWS may do so early, with the credentials that signed it. Reading the job gives new ones. */
  async function uploadAll(job: string, files: JobFile[], first: FileLink[]): Promise<void> {
    let links = first;
    let linkedAt = Date.now();
    const renew = async (): Promise<void> => {
      links = (await read(job)).uploads ?? links;
      linkedAt = Date.now();
    };
    for (const [index, file] of files.entries()) {
      const body = ("content" in file ? file.content : file) as BodyInit;
      const upload = (): Promise<Response> => follow(links[index].url, { method: "PUT", body });
      if (Date.now() - linkedAt > RENEW_AFTER_MS) await renew();
      await upload().catch(async (error) => {
        // S3 answers 403 for an old link and 400 for old credentials. A browser may report either as no answer.
        if (!(error instanceof ApiError && [0, 400, 403].includes(error.status))) throw error;
        await renew();
        await upload();
      });
    }
  }

  return {
    async submitJob({ logs, marks, covariates, outcomes, ...options }) {
      const names = {
        logs: logs?.map(({ name }) => name),
        marks: marks?.name,
        covariates: covariates?.name,
        outcomes: outcomes?.name,
      };
      const { job, uploads = [] } = await json<Job>(JOB_ROUTES.createJob, { json: { ...options, ...names } });
      const files = [...(logs ?? []), marks, covariates, outcomes].filter((file) => file !== undefined);
      await uploadAll(job, files, uploads);
      return start(job);
    },
    async waitForJob(job, { onProgress, intervalMs = 1000, signal } = {}) {
      for (;;) {
        const latest = await read(job, { signal });
        onProgress?.(latest);
        if (!isRunning(latest.state)) return latest;
        await pause(intervalMs, signal);
      }
    },
    readJob: read,
    listJobs: async ({ signal } = {}) => (await json<JobList>(JOB_ROUTES.listJobs, { signal })).jobs,
    resumeJob: start,
    cancelJob: (job) => json(JOB_ROUTES.cancelJob, { path: { job } }),
    deleteJob: async (job) => void (await send(JOB_ROUTES.deleteJob, { path: { job } })),
    downloadJobFile: ({ url }) => follow(url),
  };
}
