import { randomBytes, randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { createBundle, MANIFEST_FILE } from "../../../core/bundle.ts";
import { createScorer } from "../../../core/scorer.ts";
import { appendStatements } from "../../../functions/records/attempts.ts";
import { tenantOf } from "../../../functions/records/tenant.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { estimate as estimateSchema } from "../../../protocol/schemas/estimate.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { folderStore } from "../../../store/folder.ts";
import { asBatch, interceptStore, KEYS, sendAttempt, testApi } from "../../support/api.ts";
import { smallBundle } from "../../support/bundle.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { closeTo } from "./close-to.ts";

const calls = [];
const store = interceptStore(folderStore(scratchFolder().folder), (method, _args, proceed) => {
  calls.push(method);
  return proceed();
});
const { app, host, as } = testApi(store);
const { bundle, attempts } = await smallBundle();
const scorer = await createScorer(bundle, await loadOnnxRuntime());

async function callsOf(work) {
  calls.length = 0;
  await work();
  return [...calls];
}

/** The same model under another hash, with `files` added or replaced. */
function variant(files) {
  const { logs, marks, card } = bundle.manifest;
  const graphs = [...bundle.files].filter(([name]) => name !== MANIFEST_FILE);
  return createBundle({ logs, marks, card }, { ...Object.fromEntries(graphs), ...files });
}

async function publishedTest() {
  const test = randomUUID();
  await host.publishModel(test, bundle);
  return test;
}

const get = (path, etag = "") =>
  app.request(path, { headers: { Authorization: `Bearer ${KEYS.north}`, "If-None-Match": etag } });

describe("an estimate", () => {
  test("is the library's, whether stored, posted or listed, with extra time and a cut", async () => {
    const test = await publishedTest();
    const { student, events, marks } = attempts[3];
    const attempt = { student, test, events, marks, timeAllowance: 1.5 };
    const { id } = await sendAttempt(host, attempt, { test, cohort: "11A" });
    const cohort = await host.openCohort({ test, cohort: "11A" });
    for (const options of [{}, { minutes: 1 }]) {
      const [expected] = await scorer.score([attempt], options);
      expect(await host.readEstimate(id, options)).toEqual(closeTo(expected));
      expect(await host.score({ ...attempt, ...options })).toEqual(closeTo(expected));
      expect((await host.readCohort(cohort.id, options))[0].estimate).toEqual(closeTo(expected));
      expect(estimateSchema.parse(expected), "OpenAPI describes every field").toEqual(expected);
    }
    expect(await host.readEstimate(id, { minutes: 1 })).not.toEqual(await host.readEstimate(id));
  });

  test("of a posted log stores nothing", async () => {
    const test = await publishedTest();
    expect(new Set(await callsOf(() => host.score({ test, events: attempts[0].events })))).toEqual(new Set(["get"]));
  });

  test("is not sent again until the attempt changes", async () => {
    const { id } = await sendAttempt(host, attempts[0], { test: await publishedTest() });
    const path = `/v1/attempts/${id}/estimate`;
    const etag = (await get(path)).headers.get("ETag");
    expect((await get(path, `W/${etag}`)).status).toBe(304);
    expect((await get(`${path}?minutes=1`, etag)).status).toBe(200);
    await host.appendEvents(id, asBatch(attempts[1].events, "page-2"));
    expect((await get(path, etag)).status).toBe(200);
  });

  test("takes one round of three reads once its sealed chunks are held, however long the attempt", async () => {
    const { id } = await host.startAttempt({ test: await publishedTest(), student: "long" });
    for (let page = 0; page < 40; page++) await host.appendEvents(id, asBatch(attempts[page].events, `page-${page}`));
    const first = await host.readEstimate(id);
    expect(await callsOf(async () => expect(await host.readEstimate(id)).toEqual(first))).toEqual([
      "get",
      "get",
      "head",
    ]);
  });
});

describe("models", () => {
  test("an attempt keeps the one it began with, or the first after that, until that is withdrawn", async () => {
    const test = randomUUID();
    const second = await variant({ "note.onnx": randomBytes(8) });
    const start = async (student) => (await host.startAttempt({ test, student })).id;
    const modelsOf = (ids) => Promise.all(ids.map(async (id) => (await host.readEstimate(id)).model));
    const early = await start("early");
    await expect(host.readEstimate(early)).rejects.toMatchObject({ status: 404, code: "no-model" });
    await host.publishModel(test, bundle);
    const during = await start("during");
    await host.publishModel(test, second);
    expect((await host.publishModel(test, second)).published).toHaveLength(2);
    const late = await start("late");
    expect(await modelsOf([early, during, late])).toEqual([bundle.id, bundle.id, second.id]);

    for (const _retry of [1, 2]) expect((await host.rollBackModel(test, second.id)).current).toBe(bundle.id);
    expect(await modelsOf([late, await start("later")])).toEqual([bundle.id, bundle.id]);
    expect(await host.rollBackModel(test)).toEqual({
      test,
      bank: test,
      published: [],
      history: [bundle, second].map(({ id }) => ({
        model: id,
        publishedAt: expect.any(String),
        withdrawnAt: expect.any(String),
      })),
    });
    await expect(host.readEstimate(during)).rejects.toMatchObject({ code: "no-model" });
  });

  test("one that is larger than a request goes up and comes down in parts", async () => {
    const test = randomUUID();
    const large = await variant({ "large.onnx": randomBytes(LIMITS.bodyBytes + 1) });
    await host.publishModel(test, large);
    const { id, token } = await host.startAttempt({ test, student: "s", grants: ["model"] });
    expect((await as(token).downloadModel(id)).id).toBe(large.id);
    expect(await Array.fromAsync(store.list("model-parts/"))).toEqual([]);
  });

  test("one that is damaged or does not run is refused, and the current one stays", async () => {
    const test = await publishedTest();
    const graph = [...bundle.files.keys()].find((name) => name.endsWith(".onnx"));
    const junk = Buffer.from("not a graph");
    await expect(host.publishModel(test, await variant({ [graph]: junk }))).rejects.toThrow(/does not run/);
    const damaged = { ...bundle, files: new Map([...bundle.files, [graph, junk]]) };
    await expect(host.publishModel(test, damaged)).rejects.toThrow(/has changed/);
    expect((await host.listModels(test)).published).toMatchObject([{ model: bundle.id }]);
  });

  test("another tenant cannot publish one by its hash", async () => {
    const body = JSON.stringify({ test: await publishedTest(), model: bundle.id });
    const headers = { Authorization: `Bearer ${KEYS.south}` };
    expect((await app.request("/v1/models", { method: "POST", headers, body })).status).toBe(404);
  });
});

describe("a cohort", () => {
  test("is listed before there is a model, and a refresh reads only what changed", async () => {
    const names = { test: randomUUID(), cohort: "11A" };
    const tickets = await Promise.all(attempts.slice(0, 12).map((attempt) => sendAttempt(host, attempt, names)));
    await sendAttempt(host, attempts[12], { ...names, cohort: "11B" });
    const { id, token } = await host.openCohort(names);
    const scored = async () => (await as(token).readCohort(id)).map(({ estimate }) => estimate?.model);
    expect(await scored()).toEqual(Array(12).fill(undefined));
    await host.publishModel(names.test, bundle);
    expect(await scored()).toEqual(Array(12).fill(bundle.id));

    const etag = (await get(`/v1/cohorts/${id}`)).headers.get("ETag");
    const unchanged = await callsOf(async () => expect((await get(`/v1/cohorts/${id}`, etag)).status).toBe(304));
    await host.updateAttempt(tickets[5].id, { marks: { Q1: null } });
    const changed = await callsOf(async () => expect((await get(`/v1/cohorts/${id}`, etag)).status).toBe(200));
    expect([unchanged, changed]).toEqual([
      ["get", "head", "list", "list"],
      ["get", "head", "list", "list", "get"],
    ]);
    const row = (await host.readCohort(id)).find((one) => one.id === tickets[5].id);
    expect(row.estimate).toEqual(closeTo(await host.readEstimate(row.id)));
  });

  test("is still scored when one attempt cannot be", async () => {
    const names = { test: await publishedTest(), cohort: "11A" };
    await sendAttempt(host, attempts[0], names);
    const { id } = await host.startAttempt({ ...names, student: "untimed" });
    await appendStatements(tenantOf(store, "north"), id, [{ id: "1", item: "Q1", actions: ["answer"] }]);
    const rows = await host.readCohort((await host.openCohort(names)).id, { minutes: 5 });
    expect(rows.find((row) => row.id === id).unscored).toMatch(/no times/);
    expect(rows.find((row) => row.id !== id).estimate.model).toBe(bundle.id);
  });

  test("that is larger than a page is read whole", async () => {
    const names = { test: randomUUID(), cohort: "year-11" };
    const students = Array.from({ length: LIMITS.cohortPageSize + 3 }, (_, n) => `s${n}`);
    await Promise.all(students.map((student) => host.startAttempt({ ...names, student })));
    const rows = await host.readCohort((await host.openCohort(names)).id);
    expect(rows.map(({ student }) => student).sort()).toEqual(students.sort());
  });
});
