import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { routes } from "../../../functions/routes/index.ts";
import { folderStore } from "../../../store/folder.ts";
import { KEYS, testApi } from "../../support/api.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { BODIES, parametersFor, urlOf } from "./route-samples.ts";

const jobs = { hasGpu: false, start: async () => undefined };
const names = { test: "mock", cohort: "11A" };

async function siteOn(store) {
  const { app, host, log } = testApi(store, { jobs });
  const { id } = await host.startAttempt({ ...names, student: "0042" });
  const cohort = await host.openCohort(names);
  await host.updateAttempt(id, { marks: { Q1: 1 } });
  const doomed = await host.startAttempt({ ...names, student: "0043" });
  return { app, log, kept: parametersFor(id, cohort.id), doomed: parametersFor(doomed.id, cohort.id) };
}

// A parameter may reach a key, and so a file's name. A body's text is only ever hashed, and its thousands need no disk.
const onDisk = await siteOn(folderStore(scratchFolder().folder));
const inMemory = await siteOn(memoryStore());
const { kept, doomed } = inMemory;

const AWKWARD = [
  null,
  "",
  "__proto__",
  "../..",
  "\ud800",
  "\0",
  "x".repeat(600),
  -1,
  0,
  0.5,
  1e15,
  1e308,
  [],
  {},
  [null],
];
const anyValue = fc.oneof(fc.constantFrom(...AWKWARD, JSON.parse('{"__proto__":1}')), fc.jsonValue({ maxDepth: 2 }));
const anyText = fc.oneof(fc.constantFrom("", "__proto__", "-1", "1e999", "a/b", "%"), fc.string({ unit: "grapheme" }));

/** `value` with one part, at any depth, replaced or left out. */
function damaged(value) {
  if (typeof value !== "object") return fc.option(anyValue, { nil: undefined });
  const withPart = ([key, part]) =>
    damaged(part).map((other) => (Array.isArray(value) ? value.with(+key, other) : { ...value, [key]: other }));
  return fc.oneof(anyValue, ...Object.entries(value).map(withPart));
}

async function expectNoFault({ method }, url, body, { app, log } = inMemory) {
  const response = await app.request(url, { method, body, headers: { Authorization: `Bearer ${KEYS.north}` } });
  expect(response.status, log.at(-1)?.fault).toBeLessThan(500);
  if (response.status >= 400 && !url.startsWith("/v1/lti/"))
    expect(await response.json()).toMatchObject({ status: response.status, detail: expect.stringMatching(/\w/) });
  return response.status;
}

describe.each(routes)("$name never fails", (route) => {
  const parameters = route.name === "deleteAttempt" ? doomed : kept;
  const url = urlOf(route, parameters);
  const sample = BODIES[route.name];

  test("on bad parameters", async () => {
    const keys = [...Object.keys(parameters), "cursor", "minutes", "ticket", "boundaries", "earlier", "homePage"];
    const property = fc.asyncProperty(fc.constantFrom(...keys), anyText, async (key, text) => {
      const query = new URLSearchParams({ [key]: text });
      const body = route.method === "GET" ? undefined : JSON.stringify(sample ?? {});
      await expectNoFault(route, `${urlOf(route, { ...parameters, [key]: text })}&${query}`, body, onDisk);
    });
    await fc.assert(property, { numRuns: 30 });
  });

  if (route.method !== "GET") {
    test("on bytes that are not its format", async () => {
      const zipStart = fc.uint8Array().map((bytes) => Buffer.concat([Buffer.from("PK\x03\x04"), bytes]));
      const cutShort = fc.nat(400).map((length) => JSON.stringify(sample ?? "student,Q1\n1,2").slice(0, length));
      const bodies = fc.oneof(fc.uint8Array(), fc.string(), zipStart, cutShort, fc.json());
      await fc.assert(
        fc.asyncProperty(bodies, async (body) => void (await expectNoFault(route, url, body))),
        { numRuns: 40 },
      );
    });
  }

  if (route.json || route.accepts === "application/json") {
    test("on a good body with one part damaged", async () => {
      expect(await expectNoFault(route, url, JSON.stringify(sample)), "The sample is good").not.toBe(400);
      await fc.assert(
        fc.asyncProperty(damaged(sample), async (body) => void (await expectNoFault(route, url, JSON.stringify(body)))),
        { numRuns: 150 },
      );
    });
  }
});

test("what the damaged bodies stored can still be read", async () => {
  for (const name of ["readAttempt", "readCohort", "exportTable", "exportStatements"]) {
    const route = routes.find((one) => one.name === name);
    expect(await expectNoFault(route, urlOf(route, kept))).toBe(200);
  }
});
