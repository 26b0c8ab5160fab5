/** How a server is configured from its environment. The CDK construct sets the same names. */
import { InputError } from "../core/errors.ts";

export const ENVIRONMENT = {
  /** Signs tokens. */
  secret: "WORKINGS_SECRET",
  /** Other secrets whose tokens are accepted while the signing secret is being replaced, separated by commas. */
  acceptedSecrets: "WORKINGS_ACCEPTED_SECRETS",
  /** `tenant:key,tenant:key`. A tenant may have several keys, so that one can be replaced without a gap. */
  apiKeys: "WORKINGS_API_KEYS",
  /** The origins whose pages may call the API, separated by commas. */
  origins: "WORKINGS_ORIGINS",
  bucket: "WORKINGS_BUCKET",
} as const;

/** What the CDK construct alone sets. */
export const AWS_ENVIRONMENT = {
  /** The signing secret's ARN in Secrets Manager. */
  secretArn: "WORKINGS_SECRET_ARN",
  /** JSON: the ARN of each tenant's API keys, by tenant. */
  apiKeyArns: "WORKINGS_API_KEY_ARNS",
  /** JSON: the custom `domain`, and the `prefix` under which it maps the API. Unset where there is no prefix. */
  mapping: "WORKINGS_MAPPING",
  stateMachineArn: "WORKINGS_STATE_MACHINE_ARN",
  /** The size of a GPU array job. Unset where there is no GPU queue. */
  gpuWorkers: "WORKINGS_GPU_WORKERS",
  /** The GPU container's `JobRun`, as JSON. */
  jobRun: "WORKINGS_JOB_RUN",
  /** The GPU container's device. */
  device: "WORKINGS_DEVICE",
} as const;

export const DEFAULT_RETENTION_DAYS = 400;
const JOB_DAYS = 30;
/** A change to a sheet writes its entries in the index again once they are this old. They are kept twice this beyond it. */
export const REINDEX_DAYS = 15;

/**
 * For how many days an object is kept after its last change, by the start of its key, in a bucket and in a folder.
 * What is not listed holds no student's work: models, settings, and the hashes that erasure relies on.
 */
export function retentionRules(days: number): Record<string, number> {
  return {
    "attempts/": days,
    "sheets/": days,
    "sheet-index/": days + 2 * REINDEX_DAYS,
    "jobs/": Math.min(JOB_DAYS, days),
    "model-parts/": 1,
    "checks-due/": 1,
  };
}

export const TENANT_NAME: RegExp = /^[a-z0-9][a-z0-9-]{0,62}$/;
const MIN_SECRET_LENGTH = 32;

export interface ApiKey {
  tenant: string;
  key: string;
}

export interface Settings {
  secret: string;
  /** Secrets that sign nothing, but whose tokens are accepted: the one before a change, or the one after. */
  acceptedSecrets?: string[];
  apiKeys: ApiKey[];
  /** Such as `https://lms.example.org`. With none, no other site's pages can read an answer. */
  origins?: string[];
}

/**
 * Reads `WORKINGS_SECRET`, `WORKINGS_API_KEYS` and, where they are set, `WORKINGS_ORIGINS` and `WORKINGS_ACCEPTED_SECRETS`.
 *
 * @returns Settings for `createApp`.
 * @throws InputError where one is missing or malformed. The message quotes no key.
 * @example
 * const app = createApp({ store: folderStore("workings-data"), ...readSettings(process.env) });
 */
export function readSettings(environment: Record<string, string | undefined>): Settings {
  const required = (name: string): string => {
    const value = environment[name];
    if (!value) throw new InputError(`${name} is not set. It has no default.`);
    return value;
  };
  return checkedSettings({
    secret: required(ENVIRONMENT.secret),
    acceptedSecrets: commaList(environment[ENVIRONMENT.acceptedSecrets] ?? ""),
    apiKeys: commaList(required(ENVIRONMENT.apiKeys)).map(parseApiKey),
    origins: commaList(environment[ENVIRONMENT.origins] ?? ""),
  });
}

/** No message quotes a key, because messages end up in logs. */
export function checkedSettings({ secret, acceptedSecrets = [], apiKeys, origins = [] }: Settings): Required<Settings> {
  const secrets = [secret, ...acceptedSecrets];
  if (!secrets.every((one) => one?.length >= MIN_SECRET_LENGTH))
    throw new InputError(`Each signing secret needs at least ${MIN_SECRET_LENGTH} characters.`);
  for (const [index, { tenant, key }] of apiKeys.entries()) {
    const which = `API key ${index + 1}`;
    if (!TENANT_NAME.test(tenant))
      throw new InputError(`${which} needs a tenant named in lower-case letters, digits and hyphens: tenant:key.`);
    if (!(key?.length >= MIN_SECRET_LENGTH) || !/^[!-~]+$/.test(key))
      throw new InputError(`${which} needs at least ${MIN_SECRET_LENGTH} ASCII characters, with no spaces.`);
    if (secrets.includes(key) || apiKeys.findIndex((other) => other.key === key) < index)
      throw new InputError(`${which} is the same as another key or the signing secret.`);
  }
  return { secret, acceptedSecrets, apiKeys, origins: origins.map(checkedOrigin) };
}

/** Browsers send an origin in lower case with no closing slash, so it is put in that form. */
export function checkedOrigin(text: string): string {
  const url = URL.parse(text);
  if (url && url.href === `${url.origin}/` && !text.includes("*")) return url.origin;
  throw new InputError(`"${text}" is not an origin. Give a scheme and a host, such as https://lms.example.org.`);
}

function parseApiKey(entry: string): ApiKey {
  const colon = entry.indexOf(":");
  return { tenant: entry.slice(0, Math.max(0, colon)), key: entry.slice(colon + 1) };
}

export function commaList(text: string): string[] {
  return text.split(/[,\s]+/).filter(Boolean);
}
