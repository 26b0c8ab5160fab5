import { z } from "zod";
import { listOf, name } from "../../core/field-schemas.ts";
import { JOB_LIMITS } from "../jobs.ts";
import { modelHash, timestamp } from "./common.ts";
import { message } from "./core-types.ts";
import { object, strictObject } from "./objects.ts";

export const jobParams = object({ job: z.string().regex(/^[0-9a-f-]{36}$/, "This is not a job's id") });

const names = listOf(name, JOB_LIMITS.logFiles, 1);
const columns = strictObject({
  student: names,
  action: names,
  attempt: name,
  test: name,
  item: name,
  time: name,
  order: name,
  itemType: name,
  option: name,
  duration: name,
  scores: names,
  timeAllowance: name,
});
const reading = strictObject({
  /** The files' own names for columns. Several may make up a student or an action. */
  columns: columns.partial(),
  timeUnit: z.enum(["ms", "seconds", "minutes", "days"]),
  /** The standard time allowed, in minutes, where the files do not give it. */
  timeLimit: z.number().positive(),
  /** The item of a log that has no item column. */
  item: name,
  /** Keeps only these values of the test column. */
  tests: names,
  /** Such as `windows-1252`. UTF-8 by default. */
  encoding: name,
});

export const jobRequest = strictObject({
  /** Whose current model scores the whole job. A cohort's token may leave it out, and has no other choice. */
  test: name.describe("Whose current model scores the job. A cohort's token may leave it out."),
  logs: names.describe("The names of the log files."),
  /** A teacher's sheet, which is read whole. */
  marks: name,
  covariates: name,
  /** Marks as a plain table of `student` and a column for each item, which is streamed. */
  outcomes: name,
  reading: reading.partial(),
  /** Use nothing after this many minutes from each attempt's first event. */
  minutes: z.number().positive(),
  /** `csv` by default. */
  format: z.enum(["csv", "jsonl"]),
  /** Score on the deployment's GPU queue. */
  gpu: z.boolean(),
})
  .partial()
  .refine(({ logs, marks, outcomes }) => logs ?? marks ?? outcomes, "Name logs, marks or outcomes to score")
  .meta({ id: "JobRequest" });

const fileLink = object({ name: z.string(), url: z.string() }).meta({ id: "FileLink" });

export const job = object({
  job: z.string(),
  /** Absent where the request left it out. */
  test: z.string().optional(),
  /** The bundle's content hash. */
  model: modelHash,
  state: z.enum(["awaiting-upload", "splitting", "scoring", "merging", "done", "failed", "cancelled"]),
  /** ISO 8601. */
  createdAt: timestamp,
  /** The names of its logs, marks, covariates and outcomes, in that order. */
  files: z.array(z.string()),
  /** What it was created with. */
  request: jobRequest,
  /** Once it has ended: the headings that were found in its logs, from which to choose `reading.columns`. */
  columns: z.array(z.string()).optional(),
  /** Where to `PUT` each of `files`, in the same order. Present until the job has read them. */
  uploads: z.array(fileLink).optional(),
  /** Shards scored, once the input has been split. */
  progress: object({ done: z.int(), total: z.int() }).optional(),
  /** Why it failed. */
  error: z.string().optional(),
  /** The same as data. */
  reason: message.optional(),
  /** Present once it is done. */
  result: object({
    attempts: z.int(),
    rejectedRows: z.int(),
    /** The items that have changed since training, and so did not move ability. */
    changedItems: z.array(z.string()),
    /** What was read, joined and left out, and why each of those items is named. */
    notes: z.array(z.string()),
    /** The same as data. */
    messages: z.array(message),
    estimates: fileLink,
    /** A CSV of `file,line,reason`. */
    rejected: fileLink,
  }).optional(),
}).meta({ id: "Job" });

export const jobList = object({
  /** The newest first. */
  jobs: z.array(job),
});
