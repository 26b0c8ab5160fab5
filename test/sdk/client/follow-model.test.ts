/** The device's scorer against the real API, with the browser's cache and clock stood in for. */
import { afterEach, expect, test, vi } from "vitest";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { followModel } from "../../../sdk/on-device/follow-model.ts";
import { bundle, cohortOf, freshApi, variant } from "../../functions/api/term-support.ts";

// Retries do not wait, and a check is waited for however slow the machine.
vi.mock("../../../sdk/client/retry.ts", async (original) => ({
  ...(await original()),
  retrying: (call) => call(),
  pause: () => new Promise(() => {}),
}));

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

async function device() {
  const { app, host } = freshApi();
  const wrong = await variant("wrong");
  for (const model of [bundle, wrong]) await host.publishModel("t", model);
  const { id, token } = await host.startAttempt({ test: "t", student: "me", grants: ["model"] });
  const line = { isUp: true, requests: 0 };
  vi.stubGlobal("fetch", (url, init) => {
    line.requests++;
    return line.isUp ? app.request(url, init) : Promise.reject(new TypeError("offline"));
  });
  const kept = new Map();
  vi.stubGlobal("caches", {
    open: async (name) => ({
      match: async (key) => kept.get(name + key)?.clone(),
      put: async (key, response) => kept.set(name + key, response),
      delete: async (key) => kept.delete(name + key),
      keys: async () => [],
    }),
  });
  vi.useFakeTimers({ toFake: ["performance"] });
  const load = () => followModel({ url: "http://127.0.0.1", attempt: id, token }, loadOnnxRuntime);
  return { host, line, load, wrong };
}

const [attempt] = cohortOf({ students: 1 });
const later = (scorer) => {
  vi.advanceTimersByTime(11_000);
  return scorer.score(attempt);
};

test("a device leaves a withdrawn model within ten seconds, and does not go back to it offline", async () => {
  const { host, line, load, wrong } = await device();
  const scorer = await load();
  expect([(await scorer.score(attempt)).model, line.requests]).toEqual([wrong.id, 2]);
  expect([(await later(scorer)).model, line.requests]).toEqual([wrong.id, 3]);
  await host.rollBackModel("t");
  expect((await later(scorer)).model).toBe(bundle.id);
  line.isUp = false;
  expect((await later(scorer)).model).toBe(bundle.id);
  expect((await (await load()).score(attempt)).model).toBe(bundle.id);
  await scorer.release();
});

test("with no model left it refuses, offline too, until there is one", async () => {
  const { host, line, load } = await device();
  const scorer = await load();
  for (const _ of [1, 2]) await host.rollBackModel("t");
  await expect(later(scorer)).rejects.toMatchObject({ code: "no-model" });
  line.isUp = false;
  await expect(scorer.score(attempt)).rejects.toMatchObject({ code: "no-model" });
  await expect(load()).rejects.toMatchObject({ status: 0 });
  line.isUp = true;
  await host.publishModel("t", bundle);
  expect((await scorer.score(attempt)).model).toBe(bundle.id);
  await scorer.release();
});
