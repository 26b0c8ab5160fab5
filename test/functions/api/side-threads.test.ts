import { expect, test, vi } from "vitest";
import { sendAttempt, testApi } from "../../support/api.ts";
import { smallBundle } from "../../support/bundle.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { closeTo } from "./close-to.ts";

// Mocks do not reach worker threads, so any of this work that ran on the requests' thread would fail.
const notHere = vi.hoisted(() => () => {
  throw new Error("This ran on the thread that serves requests.");
});
vi.mock("../../../formats/marks/read.ts", () => ({ readMarks: notHere }));
vi.mock("../../../analysis/analyse.ts", () => ({ analyseCohort: notHere }));
vi.mock("../../../reports/cohort/report.ts", () => ({ cohortReport: notHere }));
vi.mock("../../../reports/cohort/workbook.ts", () => ({ cohortWorkbook: notHere }));
vi.mock("../../../functions/scorers.ts", { spy: true });

const { host, app } = testApi(memoryStore(), { sideThreads: undefined });
const names = { test: "mock", cohort: "11A" };
const cohort = await host.openCohort(names);
const rows = Array.from({ length: 30 }, (_, n) => `s${n},${n % 3},${n % 2},${n % 4}`);
const sheet = ["Student,Q1,Q2,Q3", ...rows].join("\n");

test("by default a sheet is read, analysed and drawn on other threads, and its faults keep their words", async () => {
  const { id, students } = await host.uploadSheet(cohort.id, sheet);
  expect(students).toBe(30);
  expect(await host.readSheetReport(cohort.id, id)).toContain("s29");
  expect(await (await host.readSheetWorkbook(cohort.id, id)).slice(0, 2).text()).toBe("PK");
  const refused = host.uploadSheet(cohort.id, "words", { name: "notes.txt" });
  await expect(refused).rejects.toMatchObject({ status: 400, message: expect.stringContaining("notes.txt") });
});

test("so are a new model, the feed and a live class, whose estimates are those of single attempts", async () => {
  const { openScorer, scorerFor } = await import("../../../functions/scorers.ts");
  const { bundle, attempts } = await smallBundle();
  await host.publishModel(names.test, bundle);
  await Promise.all(attempts.slice(0, 60).map((attempt) => sendAttempt(host, attempt, names)));
  const listed = await host.readCohort(cohort.id);
  await host.finishAttempt(listed[0].id);
  expect((await host.readFeed()).attempts).toMatchObject([{ estimate: { model: bundle.id } }]);
  expect((await host.readTimeline(listed[0].id)).at(-1).ability).toEqual(closeTo(listed[0].estimate.ability));
  expect((await host.readCohortItem(cohort.id, "Q1")).students).toHaveLength(60);
  expect([listed.length, openScorer.mock.calls, scorerFor.mock.calls]).toEqual([60, [], []]);
  for (const { id, estimate } of listed) expect(estimate).toEqual(closeTo(await host.readEstimate(id)));
  expect(scorerFor).toHaveBeenCalled();
  expect(await host.checkModel(names.test)).toMatchObject({ students: 60, changed: [] });
});

test("uploads do not pile up without end", async () => {
  const upload = { method: "POST", headers: { Authorization: `Bearer ${cohort.token}` }, body: "words" };
  const answers = await Promise.all(
    rows.concat(rows).map(() => app.request(`/v1/cohorts/${cohort.id}/sheets`, upload)),
  );
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([400, 429]));
});
