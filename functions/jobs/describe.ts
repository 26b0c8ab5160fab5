import { batchKeys } from "../../batch/job.ts";
import { splitPlans } from "../../batch/records.ts";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import { columnsToOffer } from "../../formats/logs/columns.ts";
import { type FileLink, isRunning, type Job } from "../../protocol/jobs.ts";
import { jobOptions } from "../../protocol/option-spellings.ts";
import { isWithdrawn } from "../records/banks.ts";
import { testId, testOf } from "../records/ids.ts";
import type { Tenant } from "../records/tenant.ts";
import type { Services } from "../services.ts";
import { reasonOf } from "./failures.ts";
import { folderOf } from "./keys.ts";
import { linkTo } from "./links.ts";
import { awaitsUploads, batchOf, isSplit, type JobRecord } from "./record.ts";
import { expectedFiles } from "./uploads.ts";

const word = (message: Message): string => wordMessage(message, jobOptions);

const MODEL_WITHDRAWN: Message = { code: "job-model-withdrawn", values: {} };

export const hasWithdrawnModel = (tenant: Tenant, { model, cohort, request }: JobRecord): Promise<boolean> =>
  isWithdrawn(tenant, cohort ? testOf(cohort) : testId(request.test ?? ""), model);

/** A job as its caller sees it, with fresh links. Progress is counted in the store, so workers never contend for it. */
export async function describeJob(services: Services, tenant: Tenant, record: JobRecord): Promise<Job> {
  const { job, model, state, createdAt, request, outcome } = record;
  const link = (direction: "upload" | "download", key: string, name: string): Promise<FileLink> =>
    linkTo(services, direction, { tenant: tenant.name, job, key }, name);
  const expected = expectedFiles(request);
  const described: Job = {
    job,
    test: request.test,
    model,
    state,
    createdAt,
    request,
    files: expected.map(({ name }) => name),
  };
  // Workers cannot read a bank, so this is where a withdrawal takes effect, on results that are in the making or made.
  const isVoid = (state === "done" || isRunning(state)) && (await hasWithdrawnModel(tenant, record));
  const reason = isVoid ? MODEL_WITHDRAWN : await reasonOf(tenant, record);
  if (reason) Object.assign(described, { error: word(reason), reason });
  if (isVoid) return { ...described, state: "failed" };
  if (reason?.code === "missing-column") described.columns = reason.values.columns;
  if (awaitsUploads(record)) {
    const folder = folderOf(tenant, "uploads", job);
    described.uploads = await Promise.all(expected.map(({ slot, name }) => link("upload", folder + slot, name)));
  }
  if (!isSplit(record)) return described;
  const batch = batchOf(tenant, record);
  const keys = batchKeys(batch);
  const total = record.split.shards;
  const done = state === "done" ? total : (await Array.fromAsync(tenant.store.list(keys.scored))).length;
  described.progress = { done, total };
  if (state === "done" || state === "failed") {
    const { sources = [] } = (await splitPlans.read(tenant.store, keys.plan))?.value ?? {};
    described.columns ??= columnsToOffer(sources.flatMap(({ role, head }) => (role === "logs" && head) || []));
  }
  if (state === "done" && outcome) {
    described.result = {
      ...outcome,
      changedItems: outcome.changedItems ?? [],
      notes: outcome.messages.map(word),
      estimates: await link("download", keys.results, `estimates.${batch.format}`),
      rejected: await link("download", keys.rejected, "rejected.csv"),
    };
  }
  return described;
}
