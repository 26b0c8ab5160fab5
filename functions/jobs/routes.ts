import { v7 as timeOrderedId } from "uuid";
import { isRunning, JOB_LIMITS, JOB_ROUTES, type JobRequest } from "../../protocol/jobs.ts";
import { LIMITS } from "../../protocol/limits.ts";
import * as schemas from "../../protocol/schemas/jobs.ts";
import type { Access, Caller } from "../auth/caller.ts";
import { HttpError } from "../http/http-error.ts";
import { type Route, route } from "../http/route.ts";
import { type ScoringBasis, scoringBasis } from "../records/banks.ts";
import { erasedAmong, migrateErased } from "../records/erased.ts";
import { testId, testOf } from "../records/ids.ts";
import { exceedsBytes, firstWithin } from "../records/json-size.ts";
import type { Tenant } from "../records/tenant.ts";
import type { Services } from "../services.ts";
import { saveBank } from "./bank.ts";
import { describeJob, hasWithdrawnModel } from "./describe.ts";
import { eraseFailure } from "./failures.ts";
import { indexFileNames, studentsInFileNames } from "./file-names.ts";
import { jobsIn, keyOf } from "./keys.ts";
import { deleteJob, stopJob } from "./lifecycle.ts";
import * as records from "./record.ts";
import type { JobRunner } from "./runner.ts";
import { skipSurveyIfNoJobs } from "./survey.ts";
import { tooLarge, transferRoutes } from "./transfers.ts";
import { completeUploads } from "./uploads.ts";

const allow: Access[] = ["host", "cohort:jobs"];
const oneJob = { allow, params: schemas.jobParams };

export const jobRoutes: Route[] = [
  route({
    name: "createJob",
    ...JOB_ROUTES.createJob,
    summary: "Create a batch job, and get a link to upload each of its files to",
    allow,
    json: schemas.jobRequest,
    returns: schemas.job,
    status: 201,
    async handle({ services, tenant, caller, body }) {
      if (!runnerOf(services).hasGpu && body.gpu)
        throw new HttpError("invalid-request", "This server has no GPU queue.");
      const basis = await basisFor(tenant, caller, body);
      const record: records.JobRecord = {
        job: timeOrderedId(),
        request: body,
        model: basis.model,
        cohort: caller.kind === "cohort" ? caller.id : undefined,
        createdAt: new Date().toISOString(),
        state: "awaiting-upload",
        run: 0,
        revision: 0,
      };
      // Workers check uploads against the erased, but may not write there.
      await Promise.all([skipSurveyIfNoJobs(tenant), migrateErased(tenant), indexFileNames(tenant, record)]);
      await records.jobRecords.put(tenant.store, keyOf(tenant, "records", record.job), record);
      await saveBank(tenant, record.job, basis);
      // Checked last, so that an erasure either finds a name or is seen here.
      const erased = await erasedAmong(tenant, studentsInFileNames(record), record.cohort);
      if (erased.size > 0) await (await import("./clean-uploads.ts")).renameFiles(tenant, record, erased);
      return describeJob(services, tenant, record);
    },
  }),
  route({
    name: "listJobs",
    ...JOB_ROUTES.listJobs,
    summary: `List the newest ${JOB_LIMITS.listed} jobs`,
    allow,
    returns: schemas.jobList,
    async handle({ services, tenant, caller }) {
      // An id begins with its time.
      const ids = (await jobsIn(tenant, "records")).reverse();
      const own: records.JobRecord[] = [];
      while (ids.length > 0 && own.length < JOB_LIMITS.listed) {
        const read = await Promise.all(ids.splice(0, JOB_LIMITS.listed).map((id) => records.readJob(tenant, id)));
        own.push(...read.filter((record) => isOwn(caller, record)));
      }
      const listed = own.slice(0, JOB_LIMITS.listed);
      const jobs = await Promise.all(listed.map((record) => describeJob(services, tenant, record)));
      // Fifty jobs may wait for a hundred files each, and a link that S3 signs takes two kilobytes.
      const lighter = exceedsBytes(jobs, LIMITS.pageBytes) ? jobs.map(({ uploads: _, ...job }) => job) : jobs;
      return { jobs: firstWithin(lighter, LIMITS.pageBytes) };
    },
  }),
  route({
    name: "readJob",
    ...JOB_ROUTES.readJob,
    summary: "Read a job's progress and, once it is done, links to its results",
    ...oneJob,
    returns: schemas.job,
    handle: async ({ services, tenant, caller, params }) =>
      describeJob(services, tenant, await ownJob(tenant, caller, params.job)),
  }),
  route({
    name: "startJob",
    ...JOB_ROUTES.startJob,
    summary: "Start a job whose files are uploaded, or resume one that failed or was cancelled",
    ...oneJob,
    returns: schemas.job,
    async handle({ services, tenant, caller, params: { job } }) {
      const runner = runnerOf(services);
      const found = await ownJob(tenant, caller, job);
      if (await hasWithdrawnModel(tenant, found))
        throw new HttpError("conflict", "This job's model has been withdrawn. Create a new job.");
      if (records.awaitsUploads(found)) await checkUploads(tenant, found);
      if (found.reason) await eraseFailure(tenant, job);
      const record = await records.changeJob(tenant, job, ({ state, run, split }) => {
        if (isRunning(state) || state === "done") return undefined;
        return { state: split ? "scoring" : "splitting", run: run + 1, cleaning: undefined, reason: undefined };
      });
      // Also for a job that is running already: the call that set it running may have died before this line.
      if (isRunning(record.state)) {
        await runner.start({ tenant: tenant.name, job, run: record.run }, record.request.gpu ?? false);
      }
      return describeJob(services, tenant, record);
    },
  }),
  route({
    name: "cancelJob",
    ...JOB_ROUTES.cancelJob,
    summary: "Stop a job, keeping what it has scored",
    ...oneJob,
    returns: schemas.job,
    async handle({ services, tenant, caller, params: { job } }) {
      await ownJob(tenant, caller, job);
      const unfinished = ({ state }: records.JobRecord): boolean => isRunning(state) || state === "awaiting-upload";
      return describeJob(services, tenant, await stopJob(tenant, job, { state: "cancelled" }, unfinished));
    },
  }),
  route({
    name: "deleteJob",
    ...JOB_ROUTES.deleteJob,
    summary: "Stop a job and delete its files and results",
    ...oneJob,
    async handle({ tenant, caller, params: { job } }) {
      await deleteJob(tenant, await ownJob(tenant, caller, job));
    },
  }),
  ...transferRoutes,
];

function runnerOf({ jobs }: Services): JobRunner {
  if (!jobs) throw new HttpError("not-found", "This server runs no batch jobs: it was made without a job runner.");
  return jobs;
}

function isOwn(caller: Caller, record: records.JobRecord | undefined): record is records.JobRecord {
  return record !== undefined && (caller.kind === "host" || record.cohort === caller.id);
}

async function ownJob(tenant: Tenant, caller: Caller, job: string): Promise<records.JobRecord> {
  const record = await records.readJob(tenant, job);
  if (!isOwn(caller, record)) throw records.noSuchJob();
  return record;
}

async function basisFor(tenant: Tenant, caller: Caller, { test }: JobRequest): Promise<Required<ScoringBasis>> {
  const asked = test === undefined ? undefined : testId(test);
  const id = caller.kind === "host" ? asked : testOf(caller.id);
  if (id === undefined)
    throw new HttpError("invalid-request", "body.test: Name the test whose model is to score the job");
  if (asked !== undefined && asked !== id) throw new HttpError("forbidden", "This token is for another test.");
  const { model, ...bank } = await scoringBasis(tenant, id);
  if (!model) throw new HttpError("no-model", "No model has been published for this test.");
  return { model, ...bank };
}

async function checkUploads(tenant: Tenant, record: records.JobRecord): Promise<void> {
  const uploads = await completeUploads(tenant, record);
  if (!("missing" in uploads)) {
    if (uploads.reduce((total, { size }) => total + size, 0) > JOB_LIMITS.uploadBytes) throw tooLarge();
    // Another start may have had the files split and erased since the record was read.
  } else if (!(await records.readJob(tenant, record.job))?.split) {
    throw new HttpError("conflict", `${uploads.missing} has not been uploaded. Upload it, then start the job.`);
  }
}
