import { expect, test } from "vitest";
import { read } from "./support.ts";

const logs = "student,item,action,time,block,item_version\ns,Q1,enter,0,A,2\ns,Q2,enter,9,B,\n";

test("a log gives blocks and versions, and outcomes with no marks say how the test was sat", async () => {
  const outcomes =
    'student,Items given,Time limit (seconds),finished,VERSION:q2\ns,"Q1, Q2, Q7",2700,2026-03-01 10:00,b\n';
  const [attempt] = (await read({ logs, outcomes })).attempts;
  expect(attempt).toMatchObject({
    items: ["Q1", "Q2", "Q7"],
    timeLimit: 45,
    finished: true,
    versions: { Q1: "2", Q2: "b" },
  });
  expect(attempt.events.map(({ block }) => block)).toEqual(["A", "B"]);
});

test("a count of items, and a limit that may be seconds, are refused with the cause", async () => {
  await expect(read({ logs, outcomes: "student,Q1,items_given\ns,1,20\n" })).rejects.toThrow(/not a list of items/);
  await expect(read({ logs, outcomes: "student,Q1,time_limit\ns,1,2700\n" })).rejects.toThrow(/minutes or seconds/);
});

const answers = (heading, cell = () => "") =>
  `student,item,score,${heading}\n${["s", "t"].flatMap((student) => [1, 2, 3, 4].map((n) => `${student},Q${n},1,${n * 20_000}${cell()}\n`)).join("")}`;

test("answers stamped in milliseconds from 0 are read rightly where their durations prove it, and else refused", async () => {
  const lastTime = async (...input) => (await read(...input)).attempts[0].events.at(-1).time;
  expect(await lastTime({ logs: answers("timestamp,duration", () => ",19") })).toBe(80);
  expect(await lastTime({ logs: answers("timestamp,duration_ms", () => ",19000") })).toBe(80);
  expect(await lastTime({ logs: answers("timestamp") }, { timeUnit: "ms" })).toBe(80);
  for (const heading of ["timestamp", "submitted_at"])
    await expect(read({ logs: answers(heading) })).rejects.toThrow(/over half an hour apart/);
});
