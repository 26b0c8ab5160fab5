/** A synthesised function under AWS's Lambda emulator and AWS's own runtime client. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import limitTo from "p-limit";
import { freePort } from "../support/ports.ts";
import type { Json, ResolvedStack } from "./template.ts";

export interface Emulator {
  /** The function starts at its first call. Rejects if it fails. */
  invoke(event: Json): Promise<Json>;
  output(): string;
  stop(): Promise<void>;
}

const RUNTIME_CLIENT = join(import.meta.dirname, "node_modules/aws-lambda-ric/index.mjs");

export async function startEmulator(
  { asset, properties, environment }: ReturnType<ResolvedStack["lambda"]>,
  aws: Record<string, string>,
): Promise<Emulator> {
  const [port, runtimePort] = [await freePort(), await freePort()];
  const addresses = [
    `--runtime-interface-emulator-address=127.0.0.1:${port}`,
    `--runtime-api-address=127.0.0.1:${runtimePort}`,
  ];
  const child = spawn("aws-lambda-rie", [...addresses, process.execPath, RUNTIME_CLIENT, properties.Handler], {
    cwd: asset,
    env: { PATH: process.env.PATH, LAMBDA_TASK_ROOT: asset, ...environment, ...aws },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  await once(child, "spawn");
  const exited = once(child, "exit");
  while (!(await isListening(port))) {
    if (child.exitCode !== null) throw new Error(`The emulator ended: ${output}`);
    await sleep(20);
  }
  // Like one Lambda instance, the emulator takes one event at a time.
  const inTurn = limitTo(1);
  return {
    invoke: (event) =>
      inTurn(async () => {
        const url = `http://127.0.0.1:${port}/2015-03-31/functions/function/invocations`;
        const text = await (await fetch(url, { method: "POST", body: JSON.stringify(event) })).text();
        if (!text.startsWith("{") || JSON.parse(text).errorType) throw new Error(`${text}\n${output.slice(-3000)}`);
        return JSON.parse(text);
      }),
    output: () => output,
    async stop() {
      child.kill();
      await exited;
    },
  };
}

/** `fetch` through an HTTP API's version 2.0 payload. */
export function gatewayFetch({ invoke }: Emulator): (input: string | URL, init?: RequestInit) => Promise<Response> {
  return async (input, init) => {
    const request = new Request(input, init);
    const { pathname, search, host } = new URL(request.url);
    const answer = await invoke({
      version: "2.0",
      routeKey: "$default",
      rawPath: pathname,
      rawQueryString: search.slice(1),
      headers: { host, ...Object.fromEntries(request.headers) },
      requestContext: { domainName: host, http: { method: request.method, path: pathname } },
      body: Buffer.from(await request.arrayBuffer()).toString("base64"),
      isBase64Encoded: true,
    });
    const body = answer.body ? Buffer.from(answer.body, answer.isBase64Encoded ? "base64" : "utf8") : null;
    return new Response(body, { status: answer.statusCode, headers: answer.headers });
  };
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
