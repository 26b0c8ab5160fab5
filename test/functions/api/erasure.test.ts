import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { GetObjectCommand, ListObjectVersionsCommand } from "@aws-sdk/client-s3";
import { afterAll, describe, expect, test } from "vitest";
import { folderStore } from "../../../store/folder.ts";
import { s3Store } from "../../../store/s3.ts";
import { interceptStore, KEYS, testApi, textOf } from "../../support/api.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { startMinio } from "../../support/minio.ts";
import { scratchFolder } from "../../support/scratch.ts";

const { folder } = scratchFolder();
const minio = await startMinio();
afterAll(() => minio.stop());

/** Every name and byte that is kept, old versions included. */
async function inBucket() {
  const { client, bucket: Bucket } = minio;
  const { Versions } = await client.send(new ListObjectVersionsCommand({ Bucket }));
  const bodies = Versions.map(async ({ Key, VersionId }) => {
    return Key + (await (await client.send(new GetObjectCommand({ Bucket, Key, VersionId }))).Body.transformToString());
  });
  return (await Promise.all(bodies)).join();
}

function inFolder() {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => parentPath + name + readFileSync(join(parentPath, name))).join();
}

const batch = (action, seq = 0) => ({ stream: "a", events: [{ seq, time: seq, item: "Q1", action }] });
const sheetOf = (...students) =>
  ["Student,Q1,Q2,Q3", "Max,2,2,3", ...students.map((student, n) => `${student},${n % 3},${n % 2},${n % 4}`)].join(
    "\n",
  );
const OTHERS = ["s1", "s2", "s3", "s4", "s5"];

describe.each([
  ["a folder", folderStore(folder), inFolder],
  ["versioned S3", s3Store(minio.bucket, minio.config), inBucket],
])("erasing a student from %s", (_, store, everything) => {
  const { host, as } = testApi(store);
  const names = { test: "mock", cohort: "11A" };
  const erased = { status: 410, code: "erased" };

  test("leaves no trace, keeps the others, and refuses late retries", async () => {
    const leaver = await host.startAttempt({ ...names, student: "leaver-1" });
    const retake = await host.startAttempt({ test: "other", student: "leaver-1", attempt: "2" });
    const stayer = await host.startAttempt({ ...names, student: "stayer" });
    for (const seq of [0, 1])
      for (const { id } of [leaver, retake]) await host.appendEvents(id, batch("leaver-act", seq));
    await host.appendEvents(stayer.id, batch("stayer-act"));
    const cohort = await host.openCohort(names);
    const file = sheetOf("leaver-1", ...OTHERS, "leaver-1");
    await host.uploadSheet(cohort.id, file);
    const sheet = await host.uploadSheet(cohort.id, file);
    expect(await host.readCohort(cohort.id)).toHaveLength(2);
    expect(await everything()).toContain("leaver-act");

    expect(await host.eraseStudent("leaver-1")).toEqual({ attempts: 2, sheets: 1, jobs: 0 });

    await expect(as(leaver.token).appendEvents(leaver.id, batch("leaver-act", 2))).rejects.toMatchObject(erased);
    await expect(host.updateAttempt(leaver.id, { marks: { Q1: 1 } })).rejects.toMatchObject(erased);
    await expect(host.startAttempt({ ...names, student: "leaver-1" })).rejects.toMatchObject(erased);
    await expect(host.startAttempt({ test: "new", student: "leaver-1" })).rejects.toMatchObject(erased);
    const studentsIn = ({ analysis }) => analysis.students.map(({ student }) => student);
    expect(studentsIn(await host.readSheet(cohort.id, sheet.id))).toEqual(OTHERS);
    expect(studentsIn(await host.uploadSheet(cohort.id, file))).toEqual(OTHERS);
    expect(await host.readCohort(cohort.id)).toMatchObject([{ student: "stayer", eventCount: 1 }]);
    expect(await textOf(host.exportTable("logs", names))).toMatch(/^student,.*\nstayer,.*\n$/);
    expect(await everything()).not.toContain("leaver");
    expect(await host.eraseStudent("leaver-1")).toEqual({ attempts: 0, sheets: 0, jobs: 0 });
  });

  /** A client whose first write under `prefix` waits until the student has been erased. */
  function overtaken(prefix, student) {
    let erasure = null;
    const slow = interceptStore(store, (method, [key], proceed) => {
      if (!method.startsWith("put") || !key.startsWith(prefix)) return proceed();
      erasure ??= host.eraseStudent(student);
      return erasure.then(proceed);
    });
    return testApi(slow).host;
  }

  test("wins over a start that is under way", async () => {
    await expect(
      overtaken("attempts/", "leaver-2").startAttempt({ ...names, student: "leaver-2" }),
    ).rejects.toMatchObject(erased);
    expect(await everything()).not.toContain("leaver");
  });

  test("wins over a sheet that is being analysed", async () => {
    const cohort = await host.openCohort(names);
    const sheet = await overtaken("sheets/", "leaver-3").uploadSheet(cohort.id, sheetOf(...OTHERS, "leaver-3"));
    expect(JSON.stringify(sheet) + (await everything())).not.toContain("leaver");
  });

  test("finishes when it is repeated after a fault", async () => {
    const { id } = await host.startAttempt({ ...names, student: "leaver-4" });
    await host.appendEvents(id, batch("leaver-act"));
    let faults = 1;
    const flaky = interceptStore(store, (method, _args, proceed) =>
      method === "eraseOldVersions" && faults-- > 0 ? Promise.reject(new Error("cut short")) : proceed(),
    );
    await testApi(flaky).host.eraseStudent("leaver-4");
    expect(await everything()).not.toContain("leaver");
  });

  const longBatch = (from) => ({
    stream: "a",
    events: Array.from({ length: 500 }, (_, n) => ({
      seq: from + n,
      time: from + n,
      item: "Q1",
      action: "leaver-act",
    })),
  });

  test("takes a long attempt's chunks, and wins over one that is being sealed", async () => {
    const { id } = await host.startAttempt({ ...names, student: "leaver-5" });
    for (const from of [0, 500]) await host.appendEvents(id, longBatch(from));
    const sealing = overtaken("attempts/north/chunks/", "leaver-5").appendEvents(id, longBatch(1000));
    await expect(sealing).rejects.toMatchObject(erased);
    expect(await everything()).not.toContain("leaver");
  });

  test("reaches a later sheet's comparison, a second row with the id, and a file named after the student", async () => {
    const { id } = await host.openCohort({ ...names, cohort: "11C" });
    const file = `${sheetOf(...OTHERS)}\nleaver-6,1,leaver-cell,1\nleaver-6,0,0,2`;
    const earlier = (await host.uploadSheet(id, file, { name: "with leaver-6.csv" })).id;
    const later = await host.uploadSheet(id, sheetOf(...OTHERS), { earlier });
    expect(JSON.stringify(later)).toContain("leaver-6");
    expect((await host.eraseStudent("leaver-6")).sheets).toBe(1);
    expect(await everything()).not.toContain("leaver");
    expect((await host.readSheet(id, later.id)).analysis.change.matched).toBe(5);
    expect((await host.readSheetReport(id, later.id)) + (await everything())).not.toContain("leaver");
  });

  test("deleting an attempt leaves no byte of it, and lets it begin afresh in another cohort", async () => {
    const sitting = { test: "deleted", student: "returner" };
    const { id, token } = await host.startAttempt({ ...sitting, cohort: "wrong" });
    for (const from of [0, 500]) await host.appendEvents(id, longBatch(from));
    for (const _retry of [1, 2]) await host.deleteAttempt(id);
    await expect(as(token).appendEvents(id, longBatch(0))).rejects.toMatchObject({ code: "not-found" });
    expect(await everything()).not.toMatch(/leaver|returner/);
    const again = await host.startAttempt({ ...sitting, cohort: "right" });
    for (const from of [0, 500]) await host.appendEvents(again.id, longBatch(from));
    expect(await host.readAttempt((await host.startAttempt(sitting)).id)).toMatchObject({
      cohort: "right",
      eventCount: 1000,
    });
    await host.eraseStudent("returner");
    expect(await everything()).not.toMatch(/leaver|returner/);
  });

  test("leaves the same id in another tenant alone", async () => {
    const south = as(KEYS.south);
    const { id } = await south.startAttempt({ ...names, student: "twin" });
    await host.eraseStudent("twin");
    expect((await south.readAttempt(id)).student).toBe("twin");
  });
});

const textIn = (store) => Array.from(store.objects.values(), ({ body }) => body).join();

describe.each(["Name", "Student"])("erasing by a name in a column headed %s", (heading) => {
  const file = sheetOf("Sam Lee", "Ann Roe", "Bo Diaz", "Cy Okoro").replace("Student", heading);
  async function twoCohorts() {
    const { host } = testApi(memoryStore());
    const ids = await Promise.all(
      ["11A", "11B"].map(async (cohort) => (await host.openCohort({ test: "mock", cohort })).id),
    );
    const upload = async (id, content = file) => (await host.uploadSheet(id, content)).students;
    const counts = () => Promise.all(ids.map(async (id) => (await host.listSheets(id))[0]?.students));
    return { host, ids, upload, counts };
  }

  test("asks which cohort is meant, and then leaves the namesake in the other, now and later", async () => {
    const { host, ids, upload, counts } = await twoCohorts();
    for (const id of ids) await upload(id);
    await expect(host.eraseStudent("Sam Lee")).rejects.toMatchObject({ code: "conflict" });
    expect(await counts()).toEqual([4, 4]);
    expect((await host.eraseStudent("sam lee", { test: "mock", cohort: "11A" })).sheets).toBe(1);
    expect(await counts()).toEqual([3, 4]);
    expect([await upload(ids[0]), await upload(ids[1])]).toEqual([3, 4]);
  });

  test("needs no cohort where only one has the name, and a repeat takes no namesake who came since", async () => {
    const { host, ids, upload, counts } = await twoCohorts();
    await upload(ids[0]);
    await host.eraseStudent("Sam Lee");
    await upload(ids[1]);
    await host.eraseStudent("Sam Lee");
    expect(await counts()).toEqual([3, 4]);
  });

  test("bars no namesake from starting an attempt in another cohort", async () => {
    const { host, ids, upload } = await twoCohorts();
    await upload(ids[0]);
    await host.eraseStudent("Sam Lee");
    const start = (cohort) => host.startAttempt({ test: "mock", cohort, student: "Sam Lee" });
    await expect(start("11A")).rejects.toMatchObject({ code: "erased" });
    await start("11B");
    expect((await host.eraseStudent("Sam Lee")).attempts).toBe(1);
  });

  test("finds the name where the surname comes first, before a comma", async () => {
    const { host, ids, upload } = await twoCohorts();
    await upload(ids[0]);
    await upload(ids[0], file.replace("Sam Lee", '"LEE, Sam"'));
    expect((await host.eraseStudent("Sam Lee")).sheets).toBe(2);
  });

  test("refuses a name that two students of one sheet share", async () => {
    const { host, ids, upload, counts } = await twoCohorts();
    await upload(ids[0], `ID,${heading},Q1,Q2\n0041,Sam Lee,1,2\n0042,Sam Lee,0,1\n0043,Ann Roe,1,0`);
    await expect(host.eraseStudent("Sam Lee")).rejects.toMatchObject({ code: "conflict" });
    await host.eraseStudent("0042");
    expect((await counts())[0]).toBe(2);
  });
});

test.each([
  ["has a space", "AB 1042", "AB 1042", "AB 1042.csv"],
  ["has its accent composed another way", "zoë42".normalize("NFD"), "zoë42", "marks.csv"],
  ["is inside a file's name, in a script with no spaces", "学生42", "学生42", "学生42的成绩.csv"],
])("an id that %s is erased from every cohort's sheets", async (_, written, student, name) => {
  const store = memoryStore();
  const { host } = testApi(store);
  await host.startAttempt({ test: "quiz", student });
  for (const cohort of ["11A", "11B"])
    await host.uploadSheet((await host.openCohort({ test: "mock", cohort })).id, sheetOf(...OTHERS, written), { name });
  expect(await host.eraseStudent(student)).toEqual({ attempts: 1, sheets: 2, jobs: 0 });
  expect(textIn(store)).not.toContain(written);
});

test("erasing from one cohort leaves the same id's attempts in another", async () => {
  const { host } = testApi(memoryStore());
  const start = (test, cohort) => host.startAttempt({ test, cohort, student: "7" });
  const tickets = [await start("mock", "11A"), await start("quiz", "9C")];
  expect((await host.eraseStudent("7", { test: "mock", cohort: "11A" })).attempts).toBe(1);
  await expect(host.readAttempt(tickets[0].id)).rejects.toMatchObject({ code: "erased" });
  await expect(start("mock", "11A")).rejects.toMatchObject({ code: "erased" });
  expect((await host.readAttempt((await start("quiz", "9C")).id)).id).toBe(tickets[1].id);
});

test("an erasure that dies at any one of its store calls is finished by a repeat", async () => {
  const original = memoryStore();
  const { host } = testApi(original);
  const names = { test: "mock", cohort: "11A" };
  const { id } = await host.startAttempt({ ...names, student: "leaver one" });
  for (const stream of ["a", "b"])
    await host.appendEvents(id, {
      stream,
      events: Array.from({ length: 600 }, (_, seq) => batch("leaver-act", seq).events[0]),
    });
  const cohort = (await host.openCohort(names)).id;
  const earlier = (await host.uploadSheet(cohort, `${sheetOf(...OTHERS)}\nleaver one,1,leaver-cell,1\ns6,1,0,2`)).id;
  await host.uploadSheet(cohort, sheetOf(...OTHERS), { earlier });
  let status = 0;
  for (let allowed = 0; status !== 200; allowed++) {
    const store = memoryStore();
    for (const [key, { body }] of original.objects) await store.put(key, body);
    let left = allowed;
    const { calls, bytesRead, bytesWritten, delayMs, objects, ...methods } = store;
    const dying = interceptStore(methods, (method, _args, proceed) =>
      method === "list" || left-- > 0 ? proceed() : Promise.reject(new Error("died")),
    );
    const request = {
      method: "POST",
      headers: { Authorization: `Bearer ${KEYS.north}` },
      body: '{"student":"leaver one"}',
    };
    ({ status } = await testApi(dying).app.request("/v1/erasures", request));
    if (status !== 200) await testApi(store).host.eraseStudent("leaver one");
    expect(textIn(store), `after ${allowed} calls`).not.toContain("leaver");
  }
});

test("what version 1 stored is indexed by the first erasure, even after a newer upload", async () => {
  const fixture = join(import.meta.dirname, "../../fixtures/version-1-full");
  const { ids } = JSON.parse(readFileSync(join(fixture, "recorded.json"), "utf8"));
  const copy = join(folder, "version-1");
  cpSync(join(fixture, "store/sheets"), join(copy, "sheets"), { recursive: true });
  const { host } = testApi(folderStore(copy));
  const [{ student, name }] = (await host.readSheet(ids.cohort, ids.sheet)).analysis.students;
  await host.uploadSheet(ids.cohort, sheetOf(...OTHERS));
  expect(inFolder()).toContain(`"${student}"`);
  expect((await host.eraseStudent(student)).sheets).toBe(2);
  for (const text of [student, name ?? student]) expect(inFolder()).not.toContain(`"${text}"`);
});
