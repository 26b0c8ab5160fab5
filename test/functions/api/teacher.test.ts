/** What a cohort's token gives a teacher's screens. */
import { deviation, mean } from "d3-array";
import { afterEach, expect, test, vi } from "vitest";
import { cohortItemPage } from "../../../protocol/schemas/cohorts.ts";
import { studentHistory } from "../../../protocol/schemas/results.ts";
import { createClient } from "../../../sdk/client/index.ts";
import { asBatch, sendAttempt } from "../../support/api.ts";
import { smallBundle } from "../../support/bundle.ts";
import { bundle, cohortOf, freshApi, sit, variant } from "./term-support.ts";

afterEach(() => void vi.useRealTimers());

const names = { test: "t", cohort: "11A" };

test("idle time runs on the server's clock from the last event, with no model and while the class is unchanged", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: 1.8e12 });
  const { app, host } = freshApi();
  const { id } = await host.startAttempt({ ...names, student: "a" });
  vi.advanceTimersByTime(60_000);
  // The student's clock is an hour slow, and the page held its event for 20 seconds.
  const time = Date.now() - 3_600_000;
  await host.appendEvents(id, {
    stream: "a",
    sentAt: time + 20_000,
    events: [{ seq: 0, time, item: "Q1", action: "enter" }],
  });
  vi.advanceTimersByTime(10_000);
  await host.updateAttempt(id, { group: "A" });
  const { id: cohort, token } = await host.openCohort(names);
  let serverAhead = 0;
  const statuses = [];
  const fetch = async (url, init) => {
    const response = await app.request(url, init);
    response.headers.set("Date", new Date(Date.now() + serverAhead).toUTCString());
    statuses.push(response.status);
    return response;
  };
  const seen = [];
  await new Promise((resolve, onError) => {
    const onChange = ([row]) => {
      serverAhead = 1_800_000;
      if (seen.push(row) === 2) resolve(stop());
    };
    const stop = createClient({ url: "http://127.0.0.1", token, fetch }).watchCohort(cohort, onChange, {
      intervalMs: 1,
      onError,
    });
  });
  expect(statuses).toEqual([200, 304]);
  expect(seen).toMatchObject([
    { quietSeconds: 30, flags: [] },
    { quietSeconds: 1830, flags: [{ code: "idle", values: { seconds: 1830 } }] },
  ]);
});

test("a student's history gives growth without shrinkage, and only along one scale", async () => {
  const { host, as } = freshApi();
  for (const test of ["autumn", "t"]) await host.putTest({ test, bank: "maths" });
  await host.publishModel({ bank: "maths" }, bundle);
  await host.publishModel("reading", await variant("apart", { scaleId: "another" }));
  const cohort = { students: 100, firstStudent: 1000 };
  const [autumn, spring] = [cohortOf(cohort), cohortOf({ ...cohort, sitting: 2, abilityShift: 0.7 })];
  const growths = [];
  for (const [n, attempt] of autumn.entries()) {
    await sit(host, attempt, { test: "autumn" });
    await sit(host, spring[n], { test: "t" });
    growths.push((await host.readHistory({ student: attempt.student })).attempts[1].growth);
  }
  const estimates = growths.map((growth) => growth?.estimate);
  expect(Math.abs(mean(estimates) - 0.7)).toBeLessThan(0.12);
  expect(deviation(estimates) / mean(growths, (growth) => growth?.se)).toBeCloseTo(1, 0);

  const own = { ...autumn[0], student: "own" };
  const ids = [
    await sit(host, own, { test: "autumn" }),
    await sit(host, own, { test: "reading" }),
    await sit(host, own, names),
  ];
  const teacher = as((await host.openCohort(names)).token);
  const history = await teacher.readHistory({ attempt: ids[2] });
  expect(studentHistory.parse(history)).toEqual(history);
  expect(history.attempts.map(({ id, growth }) => [id, growth?.since, growth?.estimate])).toEqual([
    [ids[0], undefined, undefined],
    [ids[1], undefined, undefined],
    [ids[2], ids[0], 0],
  ]);
  await expect(teacher.readHistory({ attempt: ids[0] })).rejects.toMatchObject({ code: "forbidden" });
  await host.deleteAttempt(ids[0]);
  expect((await teacher.readHistory({ attempt: ids[2] })).attempts).toHaveLength(2);
  await host.eraseStudent("own");
  expect((await host.readHistory({ student: "own" })).attempts).toEqual([]);
});

test("a timeline gives each visit, and ability from only the marks settled by then", async () => {
  const { host, as } = freshApi();
  const { id } = await host.startAttempt({ ...names, student: "a" });
  const events = ["Q1", "Q2", "Q2", "Q1", "Q1"].map((item, n) => ({ item, action: "type", time: 10 * n }));
  await host.appendEvents(id, asBatch(events));
  await host.updateAttempt(id, { marks: { Q1: 0, Q2: 1, Q3: 0 } });
  const teacher = as((await host.openCohort(names)).token);
  expect(await teacher.readTimeline(id)).toEqual([
    { item: "Q1", firstEvent: 0, at: 0, seconds: 10 },
    { item: "Q2", firstEvent: 1, at: 10, seconds: 20, mark: 1 },
    { item: "Q1", firstEvent: 3, at: 30, seconds: 10, mark: 0 },
    { item: "Q3", firstEvent: 5, mark: 0 },
  ]);
  await host.publishModel("t", bundle);
  const steps = await teacher.readTimeline(id);
  expect(steps[1].ability).toEqual((await host.score({ test: "t", marks: { Q2: 1 } })).ability);
  expect(steps[3].ability).toEqual((await host.readEstimate(id)).ability);
});

test("an item gives each student's mark, answer and strategy, and nothing where nobody has reached it", async () => {
  const { host, as } = freshApi();
  const small = await smallBundle();
  const attempts = small.attempts.slice(0, 8);
  const tickets = await Promise.all(attempts.map((attempt) => sendAttempt(host, attempt, names)));
  await host.startAttempt({ ...names, student: "absent" });
  await host.updateAttempt(tickets[0].id, { choices: { Q2: "D" } });
  await host.putBank("t", "item,max,topic\nQ2,1,Algebra\nQ9,1,Secret");
  await host.publishModel("t", small.bundle);
  const { id: cohort, token } = await host.openCohort(names);
  const view = await as(token).readCohortItem(cohort, "Q2");
  expect(cohortItemPage.parse(view)).toEqual(view);
  expect(view).toMatchObject({ item: "Q2", max: 1, topic: "Algebra", model: small.bundle.id });
  expect(view.strategies).toEqual(small.bundle.manifest.strategies?.items.find(({ item }) => item === "Q2").strategies);
  expect(view.students).toHaveLength(8);
  for (const [n, { marks, events }] of attempts.entries()) {
    const { mark, answer, strategy } = view.students.find(({ id }) => id === tickets[n].id);
    const chosen = events.findLast(({ item, action }) => item === "Q2" && action.startsWith("choose:"))?.action;
    const { items } = await host.readEstimate(tickets[n].id);
    expect([mark, answer, strategy?.id]).toEqual([marks.Q2, n === 0 ? "D" : chosen, items.Q2.strategy?.id]);
  }
  expect(await as(token).readCohortItem(cohort, "Q9")).toEqual({ item: "Q9", students: [] });
});
