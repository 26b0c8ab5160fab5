import type { JobRunner } from "../jobs/runner.ts";

export function stepFunctionsRunner(stateMachineArn: string, hasGpu: boolean): JobRunner {
  return {
    hasGpu,
    async start(run, gpu) {
      const { ExecutionAlreadyExists, SFNClient, StartExecutionCommand } = await import("./step-functions-client.ts");
      // A name can be used once, which is what makes a second start harmless.
      const execution = { stateMachineArn, name: `${run.job}-${run.run}`, input: JSON.stringify({ ...run, gpu }) };
      await new SFNClient().send(new StartExecutionCommand(execution)).catch((error: unknown) => {
        if (!(error instanceof ExecutionAlreadyExists)) throw error;
      });
    },
  };
}
