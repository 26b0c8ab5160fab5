/** A job that is being put together on screen. */
import { JOB_LIMITS, type Job, type JobReading, type JobRequest } from "../../protocol/jobs.ts";
import type { JobFiles } from "../../sdk/client/index.ts";
import type { Words } from "./wording.ts";

export const ROLES = ["logs", "marks", "outcomes", "covariates"] as const;
export type Role = (typeof ROLES)[number];

export interface DraftFile {
  name: string;
  role: Role;
  /** Absent where the page has been loaded since the file was chosen. */
  file?: File;
  /** It is a file of the job that is being mended. */
  wasSent?: boolean;
}

export interface Draft {
  files: DraftFile[];
  reading: JobReading;
  format?: JobRequest["format"];
  /** The job that it is another try at. */
  mends?: Job;
}

export const EMPTY_DRAFT: Draft = { files: [], reading: {} };

/** Only a first guess, which is shown beside the file to be changed. */
function roleOf(name: string): Role {
  const has = (words: string): boolean => new RegExp(`(?<![a-z])(${words})s?(?![a-z])`, "i").test(name);
  return has("xls[xm]?") || (has("mark|score|outcome") && !has("log|event")) ? "marks" : "logs";
}

/**
 * A file takes the place of itself, or of its namesake in the job that is being mended. Any other namesake stays, since
 * every class's export may have one name.
 */
export function withFiles(draft: Draft, added: File[]): Draft {
  const files = [...draft.files];
  for (const file of added) {
    const isSame = (other?: File): boolean => other?.size === file.size && other.lastModified === file.lastModified;
    const namesakes = files.filter(({ name }) => name === file.name);
    const old = namesakes.find((one) => isSame(one.file)) ?? namesakes.find(({ wasSent }) => wasSent);
    const entry = { name: file.name, role: old?.role ?? roleOf(file.name), file };
    files[old ? files.indexOf(old) : files.length] = entry;
  }
  return { ...draft, files };
}

/** @param held The job's files, where this page sent them. */
export function draftFrom(job: Job, held?: DraftFile[]): Draft {
  const { request } = job;
  const named = ROLES.flatMap((role) => [request[role] ?? []].flat().map((name) => ({ name, role })));
  return {
    files: (held ?? named).map((one) => ({ ...one, wasSent: true })),
    reading: request.reading ?? {},
    format: request.format,
    mends: job,
  };
}

/** What the teacher must do before it can be sent, if anything. */
export async function whatIsLacking({ files }: Draft, words: Words): Promise<string | undefined> {
  const count = (role: Role): number => files.filter((one) => one.role === role).length;
  if (count("covariates") === files.length) return words["batch.needs.work"];
  if (ROLES.some((role) => role !== "logs" && count(role) > 1)) return words["batch.needs.one"];
  if (count("logs") > JOB_LIMITS.logFiles) return words["batch.needs.fewer"]({ count: JOB_LIMITS.logFiles });
  let bytes = 0;
  for (const { name, file } of files) {
    if (!file) return words["batch.needs.again"]({ name });
    // An upload of such a file fails just as a lost connection does.
    if (
      !(await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => undefined))
    )
      return words["batch.needs.readable"]({ name });
    bytes += file.size;
  }
  return bytes > JOB_LIMITS.uploadBytes
    ? words["batch.needs.smaller"]({ count: JOB_LIMITS.uploadBytes / 2 ** 30 })
    : undefined;
}

export function requestOf({ files, reading, format, mends }: Draft): JobFiles {
  const [logs, [marks], [outcomes], [covariates]] = ROLES.map((role) =>
    files.flatMap((one) => (one.role === role && one.file) || []),
  );
  return { ...mends?.request, logs: logs.length > 0 ? logs : undefined, marks, outcomes, covariates, reading, format };
}
