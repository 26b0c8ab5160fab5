/** Reaches a running server. */
import { type Command, Option } from "commander";
import { InputError } from "../core/errors.ts";
import type { Client } from "../sdk/client/index.ts";

export const DEFAULT_PORT = 8787;
/** Read from the environment, because other users of a machine can see a command's arguments. */
export const API_KEY_VARIABLE = "WORKINGS_API_KEY";

export interface RemoteOptions {
  url: string;
  test?: string;
  bank?: string;
}

export function bankOrTest({ test, bank }: RemoteOptions): { test: string } | { bank: string } {
  if (bank !== undefined) return { bank };
  if (test !== undefined) return { test };
  throw new InputError("Give --test or --bank.");
}

export function addRemoteOptions(command: Command): Command {
  return command
    .option("--test <name>", "the test, as its attempts name it")
    .addOption(new Option("--bank <name>", "or a bank, for all of its tests").conflicts("test"))
    .option("--url <url>", "the server", process.env.WORKINGS_URL ?? `http://127.0.0.1:${DEFAULT_PORT}`)
    .addHelpText("after", `\nSet ${API_KEY_VARIABLE} to an API key of the server. WORKINGS_URL stands in for --url.`);
}

export async function withClient<T>({ url }: RemoteOptions, work: (client: Client) => Promise<T>): Promise<T> {
  const token = process.env[API_KEY_VARIABLE]?.trim();
  if (!token)
    throw new InputError(
      `Set ${API_KEY_VARIABLE} to an API key of the server. Unless it was given keys, it has one in workings-data/credentials.env.`,
    );
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) throw new InputError(`${url} is not an http or https URL.`);
  const { ApiError, createClient } = await import("../sdk/client/index.ts");
  try {
    return await work(createClient({ url, token }));
  } catch (error) {
    throw error instanceof ApiError ? new InputError(error.message) : error;
  }
}
