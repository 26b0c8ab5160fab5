import { setImmediate as tick } from "node:timers/promises";
import { range } from "d3-array";
import { afterEach, expect, test, vi } from "vitest";
import { appendEvents, finishAttempt, updateAttempt } from "../../../functions/records/attempts.ts";
import { feedPageJson } from "../../../functions/records/feed.ts";
import { tenantOf } from "../../../functions/records/tenant.ts";
import { retentionRules } from "../../../functions/settings.ts";
import { runInline } from "../../../functions/workers/pool.ts";
import { feedPage } from "../../../protocol/schemas/results.ts";
import { StoreError } from "../../../store/errors.ts";
import { randomFor } from "../../faults/random.ts";
import { asBatch, interceptStore } from "../../support/api.ts";
import { gradebook } from "./gradebook.ts";
import { bundle, cohortOf, freshApi, sit, variant } from "./term-support.ts";

afterEach(() => void vi.useRealTimers());

const students = cohortOf({ students: 4, firstStudent: 1000 });
const batchOf = (seq) => ({ stream: "a", events: [{ seq, time: seq, item: "Q1", action: "type" }] });

test("an attempt comes once it is finished, and again with each late event or mark", async () => {
  const { host, other } = freshApi();
  const sync = gradebook(other);
  const id = await sit(host, students[0], { test: "t" });
  await sit(host, students[1], { test: "t" });
  expect(await sync()).toEqual([]);
  await host.finishAttempt(id);
  const [first, ...rest] = await sync();
  expect([first, rest]).toMatchObject([{ id, marks: students[0].marks, progress: { finished: true }, flags: [] }, []]);
  await host.finishAttempt(id);
  await host.updateAttempt(id, { marks: students[0].marks });
  expect(await sync()).toEqual([]);
  await host.appendEvents(id, batchOf(0));
  await host.updateAttempt(id, { marks: { Q1: null } });
  expect(await sync()).toMatchObject([{ id, eventCount: 1, finishedAt: first.finishedAt, progress: { marked: 19 } }]);
  expect(await gradebook(host)()).toMatchObject([{ id, eventCount: 1 }]);
  await expect(host.readFeed("9.0")).rejects.toThrow(/has not got that far/);
});

test("it says when a finished attempt is deleted or erased, even one that is then started afresh", async () => {
  const { host } = freshApi();
  const ids = await Promise.all(students.map((student) => sit(host, student, { test: "t" })));
  for (const id of ids.slice(0, 3)) await host.finishAttempt(id);
  const { cursor } = await host.readFeed();
  for (const id of [ids[0], ids[3]]) await host.deleteAttempt(id);
  await sit(host, students[0], { test: "t" });
  await host.eraseStudent(students[1].student);
  const { attempts, removed } = await host.readFeed(cursor);
  expect([attempts, removed.sort()]).toEqual([[], ids.slice(0, 2).sort()]);
});

test("it has flags before there is a model", async () => {
  const { host } = freshApi();
  const { id } = await host.startAttempt({ test: "t", student: "quick" });
  const events = range(10).flatMap((n) =>
    ["enter", "choose:A", "leave"].map((action, k) => ({ item: `Q${n}`, action, time: n + k / 4 })),
  );
  await host.appendEvents(id, asBatch(events));
  await host.finishAttempt(id);
  const page = await host.readFeed();
  expect(feedPage.parse(page)).toEqual(page);
  expect(page.attempts).toMatchObject([{ flags: [{ code: "rushing", text: expect.any(String) }] }]);
});

test("it comes again whenever another model comes to score it", async () => {
  const { host, other } = freshApi();
  const sync = gradebook(other);
  const modelsFed = async () => Object.fromEntries((await sync()).map(({ test, estimate }) => [test, estimate?.model]));
  const [second, third] = await Promise.all(["2", "3"].map((name) => variant(name)));
  const bank = { bank: "maths" };
  await host.putTest({ test: "a", ...bank });
  for (const test of ["a", "b"]) await host.finishAttempt(await sit(host, students[0], { test }));
  expect(await modelsFed()).toEqual({ a: undefined, b: undefined });
  await host.publishModel(bank, bundle);
  expect(await modelsFed()).toStrictEqual({ a: bundle.id });
  await host.putTest({ test: "b", ...bank });
  expect(await modelsFed()).toStrictEqual({ b: bundle.id });
  const sitting = await sit(host, students[1], { test: "a" });
  await host.publishModel(bank, second);
  expect(await sync()).toEqual([]);
  await host.rescore("b");
  expect(await modelsFed()).toEqual({ a: bundle.id, b: second.id });
  await host.rescore(bank);
  expect(await modelsFed()).toEqual({ a: second.id, b: second.id });
  expect((await host.readEstimate(sitting)).model).toBe(bundle.id);
  await host.finishAttempt(sitting);
  expect(await modelsFed()).toEqual({ a: second.id });
  await host.publishModel(bank, third);
  const { history } = await host.withdrawModel(bank, second.id);
  expect(await modelsFed()).toEqual({ a: bundle.id, b: bundle.id });
  expect(history.map(({ model, withdrawnAt }) => [model, !!withdrawnAt])).toEqual([
    [bundle.id, false],
    [second.id, true],
    [third.id, false],
  ]);
});

test("a long feed comes in pages, each attempt once", async () => {
  const { host } = freshApi();
  const sync = gradebook(host);
  for (const n of range(230)) await host.finishAttempt(await sit(host, { student: `s${n}` }, { test: "t" }));
  const expectEveryone = (attempts) =>
    expect(attempts.map(({ student }) => student).sort()).toEqual(
      range(230)
        .map((n) => `s${n}`)
        .sort(),
    );
  expectEveryone(await sync());
  await host.publishModel("t", bundle);
  expectEveryone(await sync());
});

test("erasure and retention leave nothing of a student, and cursors still work afterwards", async () => {
  const { host, store } = freshApi();
  const sync = gradebook(host);
  await host.putTest({ test: "t", adaptive: {} });
  const finish = async (student) => {
    const id = await sit(host, { student, marks: { Q1: 1 } }, { test: "t" });
    await host.finishAttempt(id);
    return id;
  };
  const holding = (text) =>
    [...store.objects].filter(([key, { body }]) => (key + Buffer.from(body)).includes(text)).map(([key]) => key);
  const ids = [await finish("pupil-a"), await finish("pupil-b")];
  await sync();
  await host.updateAttempt(ids[0], { group: "pupil-a's" });
  await host.eraseStudent("pupil-a");
  expect([holding("pupil-a"), await sync(), await gradebook(host)()]).toMatchObject([[], [], [{ student: "pupil-b" }]]);
  expect(holding(ids[0]).filter((key) => !key.includes("/sync/segments/"))).toEqual([]);
  for (const prefix of Object.keys(retentionRules(1))) await store.erase(prefix);
  expect([...holding("pupil"), ...holding(ids[1])]).toEqual([expect.stringMatching(/^students\//)]);
  await finish("pupil-c");
  expect([await gradebook(host)(), await sync()]).toMatchObject([[{ student: "pupil-c" }], [{ student: "pupil-c" }]]);
});

test.each([1, 2])(
  "no change is lost while servers race, die at any call and disagree on the time: seed %i",
  async (seed) => {
    const random = randomFor(seed, "feed");
    const { host, store } = freshApi();
    const ids = await Promise.all(range(40).map((n) => sit(host, { student: `s${n}` }, { test: "t" })));
    vi.useFakeTimers({ toFake: ["Date"] });
    /** Each request has a server of its own, which stops for good before or after some call. Nothing is sent again. */
    let pagesRead = 0;
    const mortal = (isWriter = false) => {
      let isDead = false;
      const hazard = async (mayStall) => {
        // Some writes are overtaken by whole readings of the feed.
        for (const until = pagesRead + (mayStall && random() < 0.3 ? 12 : 0); pagesRead < until; ) await tick();
        for (let waits = 10 * random() ** 4; waits > 1; waits--) await tick();
        vi.setSystemTime(1.8e12 + 1e9 * random());
        isDead ||= random() < 0.015;
        if (isDead) throw new StoreError("Killed.");
      };
      const around = (method, _args, proceed) =>
        method === "list"
          ? proceed()
          : hazard(isWriter && method === "putIf")
              .then(proceed)
              .finally(hazard);
      return tenantOf(interceptStore(store, around), "north");
    };
    const unlessKilled = (error) => expect(error).toBeInstanceOf(StoreError);
    const books = range(3).map(() => ({ cursor: undefined, rows: new Map() }));
    const readPage = async (book, tenant) => {
      const { attempts, cursor, more } = JSON.parse(await feedPageJson(tenant, book.cursor, runInline));
      for (const row of attempts) book.rows.set(row.id, row);
      book.cursor = cursor;
      pagesRead++;
      return more;
    };
    let isWriting = true;
    const readers = books.map(async (book) => {
      while (isWriting) await readPage(book, mortal()).catch(unlessKilled).then(tick);
    });
    const writers = range(4).map(async (writer) => {
      for (const id of ids.slice(10 * writer, 10 * writer + 10)) {
        const writes = [
          finishAttempt(mortal(true), id),
          appendEvents(mortal(true), id, batchOf(0)),
          updateAttempt(mortal(true), id, { marks: { Q1: 1 } }),
        ];
        await Promise.all(writes.map((write) => write.catch(unlessKilled)));
      }
    });
    await Promise.all(writers);
    isWriting = false;
    await Promise.all(readers);
    const brief = ({ id, finishedAt, eventCount, marks }) => [id, { finishedAt, eventCount, marks }];
    const finished = (await Promise.all(ids.map((id) => host.readAttempt(id)))).filter(({ finishedAt }) => finishedAt);
    expect(finished.length).toBeGreaterThan(20);
    for (const book of books) {
      while (await readPage(book, tenantOf(store, "north")));
      expect(new Map([...book.rows.values()].map(brief))).toEqual(new Map(finished.map(brief)));
    }
  },
);
