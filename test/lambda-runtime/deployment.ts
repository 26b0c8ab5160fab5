/** The synthesised stack, running on this machine: each function under the emulator, behind its own role's gate. */
import { execFile } from "node:child_process";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Client, createClient } from "../../sdk/client/index.ts";
import { type Emulator, gatewayFetch, startEmulator } from "./emulator.ts";
import { type Gate, openGate, secretValue } from "./gate.ts";
import { execute, type Perform } from "./state-machine.ts";
import { type Json, type ResolvedStack, variables } from "./template.ts";

export interface Deployment {
  gates: Record<"api" | "worker" | "checker", Gate>;
  /** Another instance of the API, not yet started. */
  coldApi(environment?: Record<string, string>): Promise<{ emulator: Emulator; as(token?: string): Client }>;
  /** Performs the executions that the API has started since the last call. */
  runExecutions(around?: (perform: Perform) => Perform): Promise<void>;
  /** Calls the worker as the stack's schedule does. */
  sweep(): Promise<unknown>;
  /** Starts the checker, and calls it as the stack's schedule does. */
  check(): Promise<unknown>;
  /** Runs one array job's children as processes, each with its `environment` over the job definition's. */
  submitToGpu(parameters: Json, environment: (child: number) => Record<string, string>): Promise<Gate>;
  stop(): Promise<void>;
}

const API_URL = "https://api.example.org";

/** `minio` holds the endpoint, the region and the credentials, as environment variables. */
export async function deploy(stack: ResolvedStack, minio: Record<string, string>): Promise<Deployment> {
  const { AWS_ENDPOINT_URL_S3: endpoint, ...credentials } = minio;
  const behind = (gate: Gate): Record<string, string> => ({
    ...credentials,
    AWS_ENDPOINT_URL: gate.url,
    AWS_EC2_METADATA_DISABLED: "true",
  });
  const [api, worker] = [stack.lambda("api.handler"), stack.lambda("jobs.handler")];
  const checker = stack.lambda("checks.handler");
  const gates = {
    checker: await openGate(checker.statements, endpoint),
    api: await openGate(api.statements, endpoint),
    worker: await openGate(worker.statements, endpoint),
  };
  const workerEmulator = await startEmulator(worker, behind(gates.worker));
  const emulators = [workerEmulator];
  const apiKey = secretValue(JSON.parse(api.environment.WORKINGS_API_KEY_ARNS).default);
  const invokeWorker: Perform = async (resource, { FunctionName, Payload }) => {
    if (!resource.endsWith(":lambda:invoke") || FunctionName !== worker.arn) throw new Error(`${resource} is unknown.`);
    return { Payload: await workerEmulator.invoke(Payload) };
  };
  let performed = 0;
  return {
    gates,
    async coldApi(environment) {
      const emulator = await startEmulator(api, { ...behind(gates.api), ...environment });
      emulators.push(emulator);
      const throughGateway = gatewayFetch(emulator);
      const send = (url: string | URL, init?: RequestInit): Promise<Response> =>
        (String(url).startsWith(API_URL) ? throughGateway : fetch)(url, init);
      return { emulator, as: (token = apiKey) => createClient({ url: API_URL, token, fetch: send }) };
    },
    async runExecutions(around = (perform) => perform) {
      for (const input of [...gates.api.executions.values()].slice(performed)) {
        performed++;
        await execute(stack.definition(), input, around(invokeWorker));
      }
    },
    sweep: () => workerEmulator.invoke({ step: "sweep" }),
    async check() {
      const emulator = await startEmulator(checker, behind(gates.checker));
      emulators.push(emulator);
      return emulator.invoke({});
    },
    async submitToGpu({ ArrayProperties, ContainerOverrides }, overrides) {
      const { asset, environment, statements } = stack.gpuContainer();
      const gate = await openGate(statements, endpoint);
      // In place of the image's own install of ONNX Runtime.
      await symlink(join(worker.asset, "node_modules"), join(asset, "node_modules")).catch(() => undefined);
      const env = { ...environment, ...variables(ContainerOverrides.Environment), ...behind(gate) };
      const children = Array.from({ length: ArrayProperties.Size }, (_, index) =>
        promisify(execFile)(process.execPath, ["gpu.mjs"], {
          cwd: asset,
          env: { ...env, ...overrides(index), AWS_BATCH_JOB_ARRAY_INDEX: String(index) },
        }),
      );
      await Promise.all(children).finally(() => gate.close());
      return gate;
    },
    async stop() {
      await Promise.all(emulators.map((emulator) => emulator.stop()));
      for (const gate of Object.values(gates)) gate.close();
    },
  };
}
