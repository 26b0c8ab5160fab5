import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "../../../sdk/client/index.ts";
import { startServer } from "../../support/api.ts";
import { workings } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();

async function serve(...args) {
  const server = await startServer(...args);
  onTestFinished(() => server.stop("SIGKILL"));
  return server;
}

test("every acknowledged event survives kill -9 in the middle of writes", async () => {
  const args = ["--data", scratch.path("killed")];
  const first = await serve(args);
  const students = Array.from({ length: 8 }, (_, n) => ({ test: "mock", student: `s${n}` }));
  const tickets = await Promise.all(students.map((names) => first.host.startAttempt(names)));
  const eventAt = (seq) => ({ seq, time: seq, item: "Q1", action: `act:${seq}` });
  const acknowledged = tickets.map(() => 0);
  const writers = tickets.map(async ({ id, token }, n) => {
    for (;;) {
      const body = JSON.stringify({ token, stream: "a", events: [eventAt(acknowledged[n])] });
      const response = await fetch(`${first.url}/v1/attempts/${id}/events`, { method: "POST", body });
      if (response.ok) acknowledged[n]++;
    }
  });
  const ended = Promise.allSettled(writers);
  await vi.waitUntil(() => Math.min(...acknowledged) >= 10, { timeout: 100_000, interval: 5 });
  await first.stop("SIGKILL");
  await ended;

  const { host } = await serve(args);
  const checks = tickets.map(async ({ id }, n) => {
    expect((await host.readAttempt(id)).eventCount).toBeGreaterThanOrEqual(acknowledged[n]);
    // The event that was in flight is sent again, as the SDK would, and any lock that was left is taken over.
    await host.appendEvents(id, { stream: "a", events: [eventAt(acknowledged[n])] });
    const actions = (await host.readAttempt(id)).events.map(({ action }) => action);
    expect(actions).toEqual(Array.from({ length: acknowledged[n] + 1 }, (_, seq) => `act:${seq}`));
  });
  await Promise.all(checks);
});

test("with no settings it listens on loopback with random credentials, which outlast a restart", async () => {
  const args = ["--data", scratch.path("fresh")];
  const first = await serve(args, {});
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const file = scratch.path("fresh", "credentials.env");
  expect(statSync(file).mode & 0o077).toBe(0);
  const key = parseEnv(readFileSync(file, "utf8")).WORKINGS_API_KEY;
  const { id, token } = await createClient({ url: first.url, token: key }).startAttempt({ test: "t", student: "s" });

  const clash = await workings(["serve", ...args, "--port", new URL(first.url).port]);
  expect(clash).toMatchObject({ code: 1, stderr: expect.stringMatching(/^workings: Port \d+ is in use/) });
  expect(await first.stop()).toBe(0);
  expect(first.stderr()).toContain(file);
  expect(first.stderr()).not.toContain(key);

  const { url } = await serve(args, {});
  expect(await createClient({ url, token }).appendEvents(id, { stream: "a", events: [] })).toMatchObject({ added: 0 });
});
