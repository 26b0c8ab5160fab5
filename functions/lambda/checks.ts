/** The Lambda that a schedule calls to check published models against the marks that have come. */
import { runDueChecks } from "../checks/triggers.ts";
import { describeFault } from "../http/problem.ts";
import { deployedStore } from "./environment.ts";

const store = deployedStore();

export async function handler(): Promise<object> {
  await runDueChecks(store).catch((error: unknown) => {
    // Lambda logs what is thrown, so it must quote no data.
    throw new Error(describeFault(error));
  });
  return {};
}
