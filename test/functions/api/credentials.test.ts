import { describe, expect, test, vi } from "vitest";
import { issueTicket } from "../../../functions/auth/tokens.ts";
import { routes } from "../../../functions/routes/index.ts";
import { folderStore } from "../../../store/folder.ts";
import { interceptStore, KEYS, SECRET, testApi } from "../../support/api.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { BODIES, parametersFor, urlOf } from "./route-samples.ts";

/** Who may call what, written out apart from the routes. A new route fails here until it is listed. */
const OPEN =
  "health ready openApi uploadFile downloadFile xapiAbout ltiKeys ltiLogin ltiLoginForm ltiLaunch ltiLink".split(" ");
const STUDENT = "appendEvents postStatements putStatement postCaliper".split(" ");
const PRACTISING = [...STUDENT, "readEstimate", "downloadModel", "readScoringContext"];
const TEACHER = `readAttempt readEstimate readCohort uploadSheet listSheets readSheet readSheetReport
  readSheetWorkbook deleteSheet previewSheet analyseAttempts reviseSheet
  readTimeline readAttemptHistory readCohortItem`.split(/\s+/);
const TEACHER_WITH_JOBS = [...TEACHER, ..."createJob listJobs readJob startJob cancelJob deleteJob".split(" ")];

const touched = [];
const store = interceptStore(folderStore(scratchFolder().folder), (_method, [key], proceed) => {
  touched.push(key);
  return proceed();
});
const { app, host, as } = testApi(store, { jobs: { hasGpu: false, start: async () => undefined } });
const names = { test: "mock", cohort: "11A" };
const student = await host.startAttempt({ ...names, student: "0042" });
const practising = await host.startAttempt({ ...names, student: "0042", grants: ["estimates", "model"] });
const classmate = await host.startAttempt({ ...names, student: "0043", grants: ["estimates", "model"] });
const teacher = await host.openCohort(names);
const teacherWithJobs = await host.openCohort({ ...names, grants: ["jobs"] });
const otherTeacher = await host.openCohort({ test: "mock", cohort: "11B" });
const holder = { kind: "attempt", tenant: "north", id: student.id, grants: ["estimates", "model"] };
const encoded = (json) => Buffer.from(JSON.stringify(json)).toString("base64url");
const [header, payload, signature] = student.token.split(".");
const widened = encoded({ ...JSON.parse(Buffer.from(payload, "base64url").toString()), grants: ["estimates"] });

const NOT_CREDENTIALS = {
  none: undefined,
  "an unknown key": "k".repeat(36),
  "the signing secret": SECRET,
  "an expired token": (await issueTicket([SECRET], holder, -2)).token,
  "another server's token": (await issueTicket(["s".repeat(32)], holder)).token,
  "an edited token": [header, widened, signature].join("."),
  "an unsigned token": [encoded({ alg: "none" }), payload, ""].join("."),
};

async function statusOf(route, credential) {
  touched.length = 0;
  const response = await app.request(urlOf(route, parametersFor(student.id, teacher.id)), {
    method: route.method,
    headers: credential ? { Authorization: `Bearer ${credential}` } : {},
    body: route.method === "GET" ? undefined : JSON.stringify(BODIES[route.name] ?? {}),
  });
  return response.status;
}

test("only the listed routes are open, and the app serves none but its list", () => {
  expect(
    routes
      .filter(({ allow }) => allow === "anyone")
      .map(({ name }) => name)
      .sort(),
  ).toEqual(OPEN.toSorted());
  expect(app.routes.filter(({ method }) => method !== "ALL")).toHaveLength(routes.length);
});

describe.each(routes.filter(({ allow }) => allow !== "anyone"))("$name", (route) => {
  const expectAccess = async (token, allowed) => {
    const status = await statusOf(route, token);
    if (allowed) expect([401, 403, 500]).not.toContain(status);
    else expect([status, touched]).toEqual([403, []]);
  };

  test("refuses what is not a credential, before any store call", async () => {
    for (const [what, credential] of Object.entries(NOT_CREDENTIALS))
      expect([what, await statusOf(route, credential), touched]).toEqual([what, 401, []]);
  });

  test("lets in only the tokens that are listed for it", async () => {
    await expectAccess(KEYS.north, true);
    await expectAccess(student.token, STUDENT.includes(route.name));
    await expectAccess(practising.token, PRACTISING.includes(route.name));
    await expectAccess(teacher.token, TEACHER.includes(route.name));
    await expectAccess(teacherWithJobs.token, TEACHER_WITH_JOBS.includes(route.name));
  });

  test("keeps another attempt's or cohort's token to its own", async () => {
    const namesOne = /\{(attempt|cohort)\}/.test(route.path);
    await expectAccess(otherTeacher.token, false);
    await expectAccess(classmate.token, !namesOne && STUDENT.includes(route.name));
    expect(touched.filter((key) => key.includes(student.id.split("-")[2]))).toEqual([]);
  });

  test("touches nothing of this tenant's for another tenant", async () => {
    const status = await statusOf(route, KEYS.south);
    expect(touched.filter((key) => !key.includes("/south/"))).toEqual([]);
    if (route.path.includes("{attempt}")) expect(status).toBe(404);
  });
});

test("a token that has been used still expires", async () => {
  const { id, token } = await host.startAttempt({ ...names, student: "0044", tokenSeconds: 600 });
  const append = () => as(token).appendEvents(id, { stream: "a", events: [] });
  await append();
  const clock = vi.useFakeTimers({ now: Date.now() + 602_000, toFake: ["Date"] });
  await expect(append()).rejects.toMatchObject({ status: 401, code: "token-expired" });
  clock.useRealTimers();
});

test("a key is taken as the password of Basic authentication", async () => {
  // The test of `deleteAttempt` has deleted it.
  await host.startAttempt({ ...names, student: "0042" });
  const headers = { Authorization: `Basic ${btoa(`anyone:${KEYS.north}`)}` };
  expect((await app.request(`/v1/attempts/${student.id}`, { headers })).status).toBe(200);
});
