import { expect, test } from "vitest";
import { logsCsv } from "../../../formats/logs/write.ts";
import { attempts, jobServers, logText, simulation, students } from "./support.ts";

const newServer = jobServers();
const [header, ...rows] = logText.trim().split("\n");
const time = header.split(",").indexOf("time");
const table = (lines) => [header, ...lines].join("\n");
const untimed = (row) => row.split(",").with(time, "noon").join();
const logOf = (some, change) => [...logsCsv(some.map((one) => ({ ...one, events: one.events.map(change) })))].join("");
const marks = {
  name: "marks.csv",
  content: ["student,Q1", ...students.map((id, row) => `${id},${row % 2}`)].join("\n"),
};

async function ended(content, others = {}) {
  const server = await newServer();
  const { job } = await server.submit({ logs: [{ name: "logs.csv", content }], ...others });
  await server.work();
  return { server, job: await server.host.readJob(job) };
}

const renamed = logOf(attempts, (event) => ({ ...event, item: `other-${event.item}` }));
const manyOthers = logOf(attempts, (event, index) => ({ ...event, item: index === 0 ? "Q1" : `other-${index}` }));
const alikeInName = logOf(simulation.attempts, (event) =>
  /^(enter|leave)$/.test(event.action) ? event : { ...event, action: `essay-${event.action.length}` },
);

test.each([
  ["headings alone", header, {}, "job-no-rows"],
  ["headings alone, beside marks", header, { outcomes: marks }, "job-no-rows"],
  ["rows that name no student", table(rows.map((row) => row.replace(/^[^,]*/, ""))), {}, "no-attempts"],
  ["unreadable times", table(rows.map(untimed)), {}, "job-rows-unreadable"],
  [
    "mostly unreadable times, beside marks",
    table(rows.map((row, at) => (at % 5 ? untimed(row) : row))),
    { outcomes: marks },
    "job-rows-unreadable",
  ],
  ["another test's items", renamed, {}, "job-other-items"],
  ["another test's items, beside this test's marks", renamed, { outcomes: marks }, "job-other-items"],
  ["another test that shares one id", manyOthers, {}, "job-other-items"],
  ["another test that numbers its items alike", alikeInName, {}, "job-items-differ"],
])("a job fails with its cause on %s, and again if it is resumed", async (_, content, others, code) => {
  const { server, job } = await ended(content, others);
  expect(job).toMatchObject({ state: "failed", reason: { code }, columns: header.split(",") });
  await server.host.resumeJob(job.job);
  await server.work();
  expect(await server.host.readJob(job.job)).toMatchObject({ state: "failed", error: job.error });
});

test.each([
  ["some unreadable rows", table(rows.map((row, at) => (at % 5 ? row : untimed(row))))],
  ["one item of the test", table(rows.filter((row) => row.includes(",Q2,")))],
  [
    "this test among many other items",
    logOf(attempts, (event, at) => (at % 2 ? event : { ...event, item: `new-${at}` })),
  ],
])("a job is done on %s", async (_, content) => {
  expect((await ended(content)).job).toMatchObject({ state: "done", result: { attempts: students.length } });
});

test("a table of marks alone is judged by its own rows", async () => {
  const endOf = async (content) => (await ended("", { logs: undefined, outcomes: { ...marks, content } })).job;
  expect(await endOf(`${marks.content}\nlate,absent?`)).toMatchObject({ state: "done", result: { rejectedRows: 1 } });
  expect(await endOf(`${marks.content.replaceAll(/\d$/gm, "x").replace("Qx", "Q1")}\nlate,1`)).toMatchObject({
    reason: { code: "job-rows-unreadable" },
  });
  expect(await endOf("student,Q1")).toMatchObject({ state: "failed" });
});
