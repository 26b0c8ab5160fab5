import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { createApp } from "../../functions/app.ts";
import { createClient } from "../../sdk/client/index.ts";
import { cliArguments } from "./cli.ts";

export const SECRET = randomUUID();
/** API keys by tenant. */
export const KEYS = { north: randomUUID(), south: randomUUID() };
const API_KEYS = Object.entries(KEYS).map(([tenant, key]) => ({ tenant, key }));

/** The app in this process. `host` is a client with the API key of the tenant `north`. */
export function testApi(store, options = {}) {
  const log = [];
  const settings = { secret: SECRET, apiKeys: API_KEYS, sideThreads: false, checks: "scheduled" };
  const app = createApp({ store, ...settings, log: (entry) => log.push(entry), ...options });
  const as = (token) => createClient({ url: "http://127.0.0.1", token, fetch: (url, init) => app.request(url, init) });
  return { app, log, as, host: as(KEYS.north) };
}

/** `workings serve` in a process of its own, on a free loopback port unless `args` name one. */
export async function startServer(args, env = { WORKINGS_SECRET: SECRET, WORKINGS_API_KEYS: `north:${KEYS.north}` }) {
  const child = spawn(
    process.execPath,
    [...cliArguments, "serve", ...(args.includes("--port") ? [] : ["--port", "0"]), ...args],
    {
      env: { ...process.env, ...env },
    },
  );
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const closed = once(child, "close");
  const failed = closed.then(() => Promise.reject(new Error(`The server ended: ${stderr}`)));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  return {
    url,
    host: createClient({ url, token: KEYS.north }),
    stderr: () => stderr,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      return (await closed)[0];
    },
  };
}

/** A simulated attempt's events as one stream. */
export function asBatch(events, stream = "page-1") {
  return { stream, events: events.map((event, seq) => ({ ...event, seq, time: 1.8e12 + event.time * 1000 })) };
}

/** Sends a simulated attempt, marks and all. Returns its ticket. */
export async function sendAttempt(host, attempt, names) {
  const { student, events, marks, covariates, timeAllowance, efficient } = attempt;
  const ticket = await host.startAttempt({ student, timeAllowance, ...names });
  await host.appendEvents(ticket.id, asBatch(events));
  await host.updateAttempt(ticket.id, { marks, covariates, efficient });
  return ticket;
}

/** Calls `around(method, args, proceed)` in place of each of the store's methods. */
export function interceptStore(store, around) {
  return Object.fromEntries(
    Object.keys(store).map((method) => [method, (...args) => around(method, args, () => store[method](...args))]),
  );
}

export const textOf = async (chunks) => Buffer.concat(await Array.fromAsync(chunks)).toString();
