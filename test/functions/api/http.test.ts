import { Hono } from "hono";
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../../../core/errors.ts";
import { wordMessage } from "../../../core/messages/index.ts";
import { createApp } from "../../../functions/app.ts";
import { problemOf } from "../../../functions/http/problem.ts";
import { routes } from "../../../functions/routes/index.ts";
import { readSettings } from "../../../functions/settings.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { jobOptions } from "../../../protocol/option-spellings.ts";
import { createClient } from "../../../sdk/client/index.ts";
import { folderStore } from "../../../store/folder.ts";
import { interceptStore, KEYS, SECRET, testApi } from "../../support/api.ts";
import { scratchFolder } from "../../support/scratch.ts";

const store = folderStore(scratchFolder().folder);
const { app, host } = testApi(store, { origins: ["https://LMS.example.org/"] });
const headers = { Authorization: `Bearer ${KEYS.north}` };
const post = (body, more = {}) => app.request("/v1/attempts", { method: "POST", headers, body, ...more });

describe("limits", () => {
  test("a body that is too large is refused, whether or not it states its size", async () => {
    const large = " ".repeat(LIMITS.bodyBytes + 1);
    expect((await post(large, { headers: { ...headers, "Content-Length": `${large.length}` } })).status).toBe(413);
    const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(2 ** 16)) });
    expect(await (await post(endless, { duplex: "half" })).json()).toMatchObject({ status: 413, code: "too-large" });
  });

  test("deep nesting is refused, but brackets in a name are text", async () => {
    expect((await (await post("[".repeat(100_000))).json()).detail).toMatch(/nested 32 deep/);
    expect((await post(JSON.stringify({ test: `\\"${"[{".repeat(100)}`, student: "s" }))).status).toBe(200);
  });

  test("a batch with too many events is refused, and the limit is named", async () => {
    const { id } = await host.startAttempt({ test: "t", student: "s" });
    const events = Array.from({ length: 30_000 }, (_, seq) => ({ seq, time: seq, item: "Q1", action: "enter" }));
    await expect(host.appendEvents(id, { stream: "a", events })).rejects.toThrow(/^body\.events: .*2000/);
    const marks = Object.fromEntries(events.map(({ seq }) => [seq, 1]));
    await expect(host.updateAttempt(id, { marks })).rejects.toThrow(/^body\.marks: .*5000/);
  });

  test("a student or a stranger may send only a small body, at every route that reads one of theirs", async () => {
    const { id, token } = await host.startAttempt({ test: "t", student: "s" });
    const body = " ".repeat(LIMITS.studentBodyBytes + 1);
    const student = { Authorization: `Bearer ${token}` };
    const multipart = { ...student, "Content-Type": "multipart/mixed; boundary=b" };
    for (const [path, headers, start = ""] of [
      [`attempts/${id}/events`, {}],
      [`attempts/${id}/events`, student],
      ["xapi/statements", student],
      ["xapi/statements", multipart, "--b\r\n\r\n"],
      ["caliper", student],
      ["lti/north/login", {}],
      ["lti/north/launch", {}],
      ["lti/north/link", {}],
    ])
      expect((await app.request(`/v1/${path}`, { method: "POST", headers, body: start + body })).status, path).toBe(
        413,
      );
  });

  test("a runaway token is slowed, and its neighbour is not", async () => {
    const [runaway, neighbour] = await Promise.all(
      ["a", "b"].map((student) => host.startAttempt({ test: "t", student })),
    );
    const ask = ({ id, token }) => app.request(`/v1/attempts/${id}`, { headers: { Authorization: `Bearer ${token}` } });
    const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
    const answers = await Promise.all(Array.from({ length: 510 }, () => ask(runaway)));
    const slowed = answers.filter(({ status }) => status === 429);
    expect(510 - slowed.length).toBeCloseTo(LIMITS.tokenRate * LIMITS.burstSeconds, -0.5);
    expect(slowed[0].headers.get("Retry-After")).toBe("1");
    expect((await ask(neighbour)).status).not.toBe(429);
    clock.mockReturnValue(performance.now() + 1000);
    expect((await ask(runaway)).status).not.toBe(429);
    clock.mockRestore();
  });
});

describe("CORS", () => {
  const allowed = async (target, Origin, method = "POST") => {
    const asking = { method, headers: { Origin, "Access-Control-Request-Method": "POST" } };
    return (await target.request("/v1/attempts", asking)).headers.get("Access-Control-Allow-Origin");
  };

  test("lets in a listed origin, on errors too, and no other", async () => {
    for (const method of ["OPTIONS", "POST"]) {
      expect(await allowed(app, "https://lms.example.org", method)).toBe("https://lms.example.org");
      expect(await allowed(app, "https://lms.example.org.example.net", method)).toBeNull();
    }
  });

  test("lets in none by default", async () => {
    expect(await allowed(testApi(store).app, "https://lms.example.org", "OPTIONS")).toBeNull();
  });
});

describe("settings", () => {
  const good = { WORKINGS_SECRET: SECRET, WORKINGS_API_KEYS: `north:${KEYS.north}, north:${KEYS.south}` };

  test("are read from the environment", () => {
    expect(readSettings({ ...good, WORKINGS_ORIGINS: "https://a.example.org/,http://localhost:3000" })).toEqual({
      secret: SECRET,
      acceptedSecrets: [],
      apiKeys: [KEYS.north, KEYS.south].map((key) => ({ tenant: "north", key })),
      origins: ["https://a.example.org", "http://localhost:3000"],
    });
  });

  test.each([
    [{ WORKINGS_SECRET: "" }, /WORKINGS_SECRET is not set/],
    [{ WORKINGS_SECRET: "short" }, /at least 32/],
    [{ WORKINGS_ACCEPTED_SECRETS: "short" }, /at least 32/],
    [{ WORKINGS_API_KEYS: undefined }, /WORKINGS_API_KEYS is not set/],
    [{ WORKINGS_API_KEYS: KEYS.north }, /tenant:key/],
    [{ WORKINGS_API_KEYS: "north:short" }, /at least 32/],
    [{ WORKINGS_API_KEYS: `north:${KEYS.north},south:${KEYS.north}` }, /same as another/],
    [{ WORKINGS_ORIGINS: "*" }, /not an origin/],
    [{ WORKINGS_ORIGINS: "https://a.example.org/page" }, /not an origin/],
  ])("refuse fault %#", (fault, message) => {
    expect(() => readSettings({ ...good, ...fault })).toThrow(message);
  });

  test("have no default", () => {
    expect(() => createApp({ store, apiKeys: [] })).toThrow(/signing secret/);
  });
});

test("the log holds no student data, even where a fault quotes some", async () => {
  const failing = interceptStore(store, (method, [, body], proceed) => {
    if (method === "putIf" && body.includes("student-0042")) throw new TypeError(`Bad record:\n    at ${body}`);
    return proceed();
  });
  const { app, log } = testApi(failing);
  const body = JSON.stringify({ test: "t", student: "student-0042" });
  const response = await app.request("/v1/attempts", { method: "POST", headers, body });
  expect(response.headers.get("Content-Type")).toBe("application/problem+json");
  expect(await response.text()).not.toContain("0042");
  expect(log).toMatchObject([{ route: "startAttempt", status: 500, tenant: "north", fault: /^TypeError\n {4}at / }]);
  expect(JSON.stringify(log)).not.toContain("student-0042");
});

test("a refusal carries its message as data, and advises only what the route takes", async () => {
  const reason = { code: "nothing-to-read", values: {} };
  expect(problemOf(new InputError(reason))).toMatchObject({ detail: "There is nothing to read.", reason });
  expect(problemOf(new InputError(reason), jobOptions).detail).toContain("For events, use the field logs.");
  const { id } = await host.openCohort({ test: "t", cohort: "11A" });
  const refusal = await host.uploadSheet(id, "words").catch((error) => error);
  expect(refusal.message).toContain(wordMessage(refusal.reason));
});

test("the app works when mounted in a host's app", async () => {
  const hostApp = new Hono().route("/workings", app).get("/v1/own", (context) => context.text("the host's"));
  const client = createClient({ url: "/workings/", token: KEYS.north, fetch: hostApp.request });
  const { id } = await client.startAttempt({ test: "t", student: "mounted" });
  expect((await client.readAttempt(id)).student).toBe("mounted");
  expect(await (await hostApp.request("/v1/own")).text()).toBe("the host's");
  expect(await (await hostApp.request("/workings/v1/nothing")).json()).toMatchObject({ code: "not-found" });
});

test("the OpenAPI document has every route, and every reference in it resolves", async () => {
  const text = await (await app.request("/v1/openapi.json")).text();
  const { paths, components } = JSON.parse(text);
  for (const { path, method, name } of routes) expect(paths[path][method.toLowerCase()].operationId).toBe(name);
  expect(new Set(routes.map(({ name }) => name)).size).toBe(routes.length);
  for (const [, name] of text.matchAll(/"\$ref":"#\/components\/schemas\/([^"]+)"/g))
    expect(components.schemas).toHaveProperty([name]);
  const batch = paths["/v1/attempts/{attempt}/events"].post.requestBody.content["application/json"].schema;
  expect(batch).toMatchObject({ required: ["stream", "events"], properties: { events: { maxItems: 2000 } } });
  const update = paths["/v1/attempts/{attempt}"].patch.requestBody.content["application/json"].schema;
  expect(update.properties.marks).toMatchObject({ type: "object", additionalProperties: {} });
});
