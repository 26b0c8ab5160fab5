/** The one entry point of every worker thread. */
import { isInputError } from "../core/errors.ts";

export const jobWorkerUrl: string = import.meta.url;

export interface JobCall {
  moduleUrl: string;
  name: string;
  input: unknown;
}

/** A thrown error loses its class between threads, so a fault in the user's input comes back as a value. */
export type JobOutcome = { output: unknown } | { inputFault: string };

export default async function performJob({ moduleUrl, name, input }: JobCall): Promise<JobOutcome> {
  try {
    return { output: await (await import(moduleUrl))[name](input) };
  } catch (error) {
    if (isInputError(error)) return { inputFault: error.message };
    throw error;
  }
}
