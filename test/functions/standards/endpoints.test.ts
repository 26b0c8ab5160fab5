import XAPI from "@xapi/xapi";
import { describe, expect, test } from "vitest";
import { readStandards } from "../../../formats/standards/index.ts";
import {
  COURSE,
  caliper,
  envelope,
  itemIri,
  lines,
  STUDENT,
  sittingIri,
  statement,
  TEST,
  uuid,
  voiding,
} from "../../formats/standards/fixtures.ts";
import { KEYS } from "../../support/api.ts";
import { gradebook } from "../api/gradebook.ts";
import { startSite } from "./server.ts";

const { url, send, host, scratch } = await startSite();
const post = (body, options) => send("/v1/xapi/statements", body, options);
const ticketOf = (student, attempt = uuid("sitting")) => host.startAttempt({ test: TEST, student, attempt });
const stored = async (...names) => host.readAttempt((await ticketOf(...names)).id);
const sitting = (student) => [
  statement("attempted", "Q1", 0, { student }),
  statement("answered", "Q1", 12, { student, result: { response: "PRIVATE", success: true } }),
];

describe("xAPI", () => {
  test("a first statement starts the attempt in its course, and resending changes nothing", async () => {
    const sent = sitting("resent").reverse();
    const response = await post(sent, { headers: { "X-Experience-API-Version": "2.0.0" } });
    expect(await response.json()).toEqual(sent.map(({ id }) => id));
    expect(response.headers.get("X-Experience-API-Version")).toBe("2.0.0");
    const first = await stored("resent");
    expect(first).toMatchObject({ cohort: COURSE, marks: { [itemIri("Q1")]: 1 } });
    expect(lines(first)).toEqual(["Q1 enter 0", "Q1 answer 12"]);

    await Promise.all([post(sent), post({ ...sent[0], result: { success: false } })]);
    expect(await stored("resent")).toEqual(first);
  });

  test.each(["before", "after"])("a voiding that comes %s its target removes the action and the mark", async (when) => {
    const sent = sitting(when);
    const requests = [sent, voiding(sent[1].id)];
    for (const body of when === "before" ? requests.reverse() : requests) expect((await post(body)).status).toBe(200);
    expect(await stored(when)).toMatchObject({ eventCount: 1 });
    expect((await stored(when)).marks).toEqual({});
  });

  test("a voiding puts its finished attempt on the feed again, and no other", async () => {
    const sync = gradebook(host);
    const [voided, other] = ["voided late", "left alone"].map(sitting);
    await post([...voided, ...other]);
    const [{ id }, { id: otherId }] = await Promise.all(["voided late", "left alone"].map((name) => ticketOf(name)));
    for (const one of [id, otherId]) await host.finishAttempt(one);
    expect(await sync()).toHaveLength(2);
    await post(voiding(voided[1].id));
    expect((await sync()).map(({ id, marks }) => [id, marks])).toEqual([[id, {}]]);
    expect(await sync()).toEqual([]);
  });

  test("H5P work that comes after its content was completed is a retake, in a later request too", async () => {
    const content = "https://lms.example/h5p/3";
    const category = [{ id: "http://h5p.org/libraries/H5P.QuestionSet-1.20" }];
    const sent = (verb, minute, object, parent) => ({
      timestamp: `2026-01-05T10:0${minute}:00Z`,
      actor: { mbox: "mailto:retaker@lms.example" },
      verb: { id: `http://adlnet.gov/expapi/verbs/${verb}` },
      object,
      context: { contextActivities: { category, parent } },
      result: { score: { raw: 1, max: 1 }, completion: true },
    });
    const question = { id: `${content}?subContentId=a`, definition: { interactionType: "choice" } };
    const answer = (minute) => sent("answered", minute, question, [{ id: content }]);
    for (const one of [answer(1), sent("completed", 2, { id: content }), answer(5)]) await post(one);
    expect(await Array.fromAsync(host.exportAttempts({ test: content }))).toHaveLength(2);
  });

  test("another tenant's voiding does nothing here", async () => {
    const sent = sitting("kept");
    await post(sent);
    await post(voiding(sent[1].id), { token: KEYS.south });
    expect((await stored("kept")).eventCount).toBe(2);
  });

  test("a student's token writes only actions, only to its own attempt, and cannot block the host's mark", async () => {
    const { token } = await ticketOf("browser");
    const sent = sitting("browser");
    const response = await post(
      [...sent, statement("attempted", "Q2", 20, { student: "victim" }), voiding(sent[0].id)],
      { token },
    );
    expect(response.headers.get("Workings-Ignored")).toBe("hostOnly=2");
    expect(lines(await stored("browser"))).toEqual(["Q1 enter 0", "Q1 answer 12", "Q2 enter 20"]);
    expect((await stored("browser")).marks).toEqual({});
    expect((await stored("victim")).eventCount).toBe(0);

    await post({ ...sent[1], result: { success: false } });
    expect(await stored("browser")).toMatchObject({ eventCount: 3, marks: { [itemIri("Q1")]: 0 } });
  });

  test("a student who fills their attempt keeps out neither their own mark nor anyone's statements", async () => {
    const { id } = await ticketOf("filler");
    const events = Array.from({ length: 2000 }, (_, seq) => ({ seq, time: seq, item: "Q1", action: "type" }));
    for (let stream = 0; stream < 10; stream++) await host.appendEvents(id, { stream: `${stream}`, events });
    const response = await post([...sitting("filler"), ...sitting("neighbour")]);
    expect([response.status, response.headers.get("Workings-Ignored")]).toEqual([200, "attemptFull=2"]);
    expect(await stored("filler")).toMatchObject({ eventCount: 20_000, marks: { [itemIri("Q1")]: 1 } });
    expect((await stored("neighbour")).eventCount).toBe(2);
  });

  test("a list inside a statement has a limit", async () => {
    const [one] = sitting("lists");
    const response = await post({ ...one, context: { contextActivities: { parent: Array(1001).fill({ id: TEST }) } } });
    expect((await response.json()).detail).toMatch(/^statement 1, context.contextActivities.parent: .*1000/);
  });

  test("an erased student stays erased, and the rest of the batch is stored", async () => {
    await post(sitting("gone"));
    await host.eraseStudent("gone");
    const response = await post([...sitting("gone"), ...sitting("stays")]);
    expect([response.status, response.headers.get("Workings-Ignored")]).toEqual([200, "erased=2"]);
    await expect(stored("gone")).rejects.toThrow("erased");
    expect((await stored("stays")).eventCount).toBe(2);
  });

  test("one bad statement refuses its whole batch, by place", async () => {
    const response = await post([...sitting("refused"), { verb: {} }]);
    expect([response.status, (await response.json()).detail]).toEqual([400, "statement 3, actor: missing."]);
    expect(response.headers.get("X-Experience-API-Version")).toBe("1.0.3");
    expect((await stored("refused")).eventCount).toBe(0);
    expect((await post([], { headers: { "X-Experience-API-Version": "0.95" } })).status).toBe(400);
  });

  test("PUT takes the id from the query, and refuses another", async () => {
    const [{ id, ...bare }, other] = sitting("put");
    const put = (body) => send(`/v1/xapi/statements?statementId=${id}`, body, { method: "PUT" });
    expect([(await put(bare)).status, (await put(bare)).status, (await put(other)).status]).toEqual([204, 204, 400]);
    expect((await stored("put")).eventCount).toBe(1);
  });

  test("the @xapi/xapi client's attachments are passed over, and its bare statements are timed on arrival", async () => {
    const client = new XAPI({
      endpoint: `${url}/v1/xapi`,
      auth: XAPI.toBasicAuth("any", KEYS.north),
      adapter: "fetch",
    });
    expect((await client.getAbout()).data.version).toContain("1.0.3");
    const [{ id, timestamp, ...bare }] = sitting("drawing");
    const attachments = [
      {
        usageType: "https://lms.example/drawing",
        display: { en: "" },
        contentType: "text/plain",
        length: 4,
        sha2: "0",
      },
    ];
    await client.sendStatement({
      statement: { ...bare, attachments },
      attachments: [new TextEncoder().encode("line").buffer],
    });
    const [event] = (await stored("drawing")).events;
    expect(Math.abs(event.time - Date.now() / 1000)).toBeLessThan(120);
  });

  test("an export pages through a long attempt, reads back the same, and adds nothing when sent back", async () => {
    const { id } = await host.startAttempt({ test: "long", student: "0042", timeAllowance: 1.25 });
    const events = Array.from({ length: 2000 }, (_, seq) => ({
      seq,
      item: "é".repeat(300),
      action: `choose:${seq}`,
      time: 1.8e12 + seq,
    }));
    await host.appendEvents(id, { stream: "a", events });
    await host.updateAttempt(id, { marks: { Q1: 2 } });
    const chunks = await Array.fromAsync(host.exportStatements({ test: "long" }));
    const pages = chunks.map((chunk) => Buffer.from(chunk).toString());
    expect(pages.length).toBeGreaterThan(1);
    const native = await host.readAttempt(id);
    expect(await readStandards(scratch.write("export.jsonl", pages.join("")))).toEqual({
      attempts: [{ student: "0042", test: "long", events: native.events, marks: { Q1: 2 }, timeAllowance: 1.25 }],
      notes: [],
      messages: [],
    });
    expect((await post(`[${pages[0].split("\n", 50)}]`)).status).toBe(200);
    expect((await host.readAttempt(id)).events).toEqual(native.events);
  });
});

describe("Caliper", () => {
  const sendEvents = (data, version) => send("/v1/caliper", envelope(data, version));

  test("events sent one by one, twice, make each retake, with every skip in its own", async () => {
    const sent = [
      ...[caliper.begin(0), caliper.skip("Q1", 5), caliper.start("Q2", 6), caliper.grade("Q2", 90, 2)],
      ...[caliper.begin(1000, 2), caliper.skip("Q2", 1005)],
    ];
    for (const event of [...sent, ...sent]) {
      const response = await sendEvents([event]);
      expect([response.status, await response.text()]).toEqual([200, ""]);
    }
    const [first, second] = await Promise.all([1, 2].map((sitting) => stored(STUDENT, sittingIri(sitting))));
    expect(lines(first)).toEqual(["Q1 skip 5", "Q1 leave 5", "Q2 enter 6"]);
    expect(first).toMatchObject({ cohort: COURSE, marks: { [itemIri("Q2")]: 2 } });
    expect(lines(second)).toEqual(["Q2 skip 1005", "Q2 leave 1005"]);
  });

  test("a student's token cannot grade", async () => {
    const { token, id } = await ticketOf("grader");
    const response = await send("/v1/caliper", envelope([caliper.grade("Q1", 0, 5)]), { token });
    expect(response.headers.get("Workings-Ignored")).toBe("hostOnly=1");
    expect((await host.readAttempt(id)).marks).toEqual({});
  });

  test("a bare event is 400 and another version 422", async () => {
    expect((await send("/v1/caliper", caliper.begin(0))).status).toBe(400);
    expect((await sendEvents([], "http://purl.imsglobal.org/ctx/caliper/v1/Context")).status).toBe(422);
  });
});
