/** Where `workings serve` gets its secret and keys. There is no default: they are given, or made at random. */
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { ENVIRONMENT, readSettings, type Settings } from "../functions/settings.ts";
import { API_KEY_VARIABLE } from "./remote.ts";

export interface ServerSettings extends Settings {
  /** The file that holds the API key, where it did not come from the environment. */
  keyFile?: string;
}

/** `folder` is absent where the store is a bucket, which may have several servers: they must be given one secret. */
export async function serverSettings(folder: string | undefined): Promise<ServerSettings> {
  const { env } = process;
  if (!folder || (env[ENVIRONMENT.secret] && env[ENVIRONMENT.apiKeys])) return readSettings(env);
  const file = join(folder, "credentials.env");
  if (!existsSync(file)) {
    const random = (): string => randomBytes(24).toString("hex");
    const isNew = await mkdir(folder, { recursive: true, mode: 0o700 });
    // Neither keys nor students' data belong in the repository that the folder may lie in.
    if (isNew) await writeFile(join(folder, ".gitignore"), "*\n");
    const lines = `${ENVIRONMENT.secret}=${random()}\n${API_KEY_VARIABLE}=${random()}\n`;
    await writeFile(file, lines, { mode: 0o600, flag: "wx", flush: true });
  }
  const kept = parseEnv(await readFile(file, "utf8"));
  const settings = readSettings({ ...kept, [ENVIRONMENT.apiKeys]: `default:${kept[API_KEY_VARIABLE] ?? ""}`, ...env });
  return { ...settings, keyFile: env[ENVIRONMENT.apiKeys] ? undefined : file };
}
