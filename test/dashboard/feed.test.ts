import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Feed } from "../../dashboard/live/feed.ts";
import { createClient } from "../../sdk/client/index.ts";

let requests;
let hangs;
/** Answers with an empty class, and then that nothing has changed. */
const client = createClient({
  url: "http://127.0.0.1",
  token: "t",
  fetch(_url, { headers, signal }) {
    requests++;
    if (hangs) return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    return headers["If-None-Match"]
      ? new Response(null, { status: 304 })
      : Response.json({ attempts: [] }, { headers: { ETag: "1" } });
  },
});

function follow() {
  const follower = {
    api: "a",
    cohort: "c",
    token: () => "t",
    receive: (snapshot) => Object.assign(follower, { snapshot }),
  };
  const feed = Feed.join(follower, client);
  return Object.assign(follower, { leave: () => feed.leave(follower) });
}

beforeEach(() => {
  requests = 0;
  hangs = false;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  // Node's own does not go by `setTimeout`.
  vi.spyOn(AbortSignal, "timeout").mockImplementation((milliseconds) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), milliseconds);
    return controller.signal;
  });
  vi.stubGlobal("document", new EventTarget());
  for (const name of ["addEventListener", "removeEventListener"]) vi.stubGlobal(name, () => {});
});
afterEach(() => vi.useRealTimers());

test("a quiet class stays live and ages; a hang is said within ten seconds, stops its clock, and recovers", async () => {
  const one = follow();
  await vi.advanceTimersByTimeAsync(61_000);
  expect(one.snapshot).toMatchObject({ attempts: [], ageSeconds: 60 });
  expect(one.snapshot.isStale).toBeFalsy();
  hangs = true;
  await vi.advanceTimersByTimeAsync(7000);
  expect(one.snapshot.isStale).toBe(true);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(one.snapshot).toMatchObject({ isStale: true, ageSeconds: 60 });
  hangs = false;
  await vi.advanceTimersByTimeAsync(20_000);
  expect(one.snapshot.isStale).toBeFalsy();
  one.leave();
});

test("elements share one poll, which outlives the first of them and ends with the last", async () => {
  const [first, second] = [follow(), follow()];
  await vi.advanceTimersByTimeAsync(5000);
  expect(requests).toBe(3);
  first.leave();
  await vi.advanceTimersByTimeAsync(5000);
  expect(requests).toBe(6);
  second.leave();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(requests).toBe(6);
});
