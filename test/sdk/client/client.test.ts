import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ROUTES } from "../../../protocol/routes.ts";
import { createClient } from "../../../sdk/client/index.ts";
import { folderStore } from "../../../store/folder.ts";
import { KEYS, testApi } from "../../support/api.ts";
import { scratchFolder } from "../../support/scratch.ts";

const { app, host, log } = testApi(folderStore(scratchFolder().folder));
const names = { test: "mock", student: "0042" };
const patiently = { timeout: 60_000, interval: 5 };

/** Answers with each of `first` in turn, and after those from the app. */
function clientWith(first, token = KEYS.north) {
  const fetch = vi.fn(async (url, init) => (first.length > 0 ? first.shift()() : app.request(url, init)));
  return { fetch, client: createClient({ url: "http://127.0.0.1/", token, fetch }) };
}

describe("a call", () => {
  test("is sent again after a lost connection or a busy server", async () => {
    const { client, fetch } = clientWith([
      () => Promise.reject(new TypeError("fetch failed")),
      () => new Response("<h1>Bad gateway</h1>", { status: 502 }),
    ]);
    expect(await client.startAttempt(names)).toHaveProperty("token");
    expect(fetch).toHaveBeenCalledTimes(3);
  });

  test("that is refused fails at once, with the server's reason", async () => {
    const { client, fetch } = clientWith([]);
    const refusal = { name: "ApiError", status: 400, code: "invalid-request", message: /^body\.student/ };
    await expect(client.startAttempt({ test: "mock" })).rejects.toMatchObject(refusal);
    expect(fetch).toHaveBeenCalledTimes(1);
  });

  test("asks for a new token once the old one is refused, and keeps it", async () => {
    const token = vi.fn().mockResolvedValueOnce("stale").mockResolvedValue(KEYS.north);
    const { client } = clientWith([], token);
    await client.startAttempt(names);
    await client.startAttempt(names);
    expect(token).toHaveBeenCalledTimes(2);
    await expect(clientWith([], () => "stale").client.startAttempt(names)).rejects.toMatchObject({ status: 401 });
  });

  test("to a link carries no credential", async () => {
    const { client, fetch } = clientWith([() => new Response("results")]);
    await client.downloadJobFile({ name: "estimates.csv", url: "/v1/transfers?ticket=1" });
    expect(fetch).toHaveBeenCalledWith("http://127.0.0.1/v1/transfers?ticket=1", {});
  });

  test("exists for every route that takes a credential", () => {
    expect(Object.keys(ROUTES).filter((name) => !(name in host))).toEqual([
      "health",
      "ready",
      "openApi",
      "readAttemptHistory",
      "uploadBank",
      "uploadModelPart",
    ]);
  });
});

describe("watching", () => {
  test("calls back once for each change, and polls with ETags in between", async () => {
    const cohort = await host.openCohort({ test: "mock", cohort: "11A" });
    const sizes = [];
    const stop = host.watchCohort(cohort.id, (attempts) => sizes.push(attempts.length), { intervalMs: 1 });
    onTestFinished(stop);
    const untilUnchanged = () => {
      log.length = 0;
      return vi.waitUntil(() => log.filter(({ status }) => status === 304).length >= 3, patiently);
    };
    await untilUnchanged();
    await host.startAttempt({ test: "mock", cohort: "11A", student: "0043" });
    await untilUnchanged();
    expect(sizes).toEqual([0, 1]);
  });

  test("waits for a model, and ends when the student is erased", async () => {
    const { id } = await host.startAttempt({ test: "mock", student: "0044" });
    const { client, fetch } = clientWith([
      () => Response.json({ code: "no-model" }, { status: 404 }),
      () => Response.json({ model: "1" }, { headers: { ETag: '"1"' } }),
      () => new Response(null, { status: 304 }),
    ]);
    await host.eraseStudent("0044");
    const seen = [];
    client.watchEstimate(id, ({ model }) => seen.push(model), {
      intervalMs: 1,
      onError: ({ code }) => seen.push(code),
    });
    await vi.waitUntil(() => seen.length === 3, patiently);
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(seen).toEqual(["no-model", "1", "erased"]);
    expect(fetch.mock.calls.map(([, { headers }]) => headers["If-None-Match"])).toEqual([
      undefined,
      undefined,
      '"1"',
      '"1"',
    ]);
  });
});
