import XAPI from "@xapi/xapi";
import { expect, test } from "vitest";
import { saveBundle } from "../../../runtime/bundle-folder.ts";
import { createClient } from "../../../sdk/client/index.ts";
import { statement, TEST, uuid } from "../../formats/standards/fixtures.ts";
import { KEYS, sendAttempt } from "../../support/api.ts";
import { smallBundle } from "../../support/bundle.ts";
import { workings } from "../../support/cli.ts";
import { startSite } from "./server.ts";

const { url, send, host, scratch } = await startSite();
const { bundle, attempts, items } = await smallBundle();
const elsewhere = createClient({ url, token: KEYS.south });
for (const client of [host, elsewhere]) await client.publishModel(TEST, bundle);

test("an attempt gets one estimate: sent natively, as its xAPI export, and as that file to `score`", async () => {
  const [attempt] = attempts;
  const native = await host.readEstimate((await sendAttempt(host, attempt, { test: TEST })).id);
  expect(Object.keys(native)).toEqual(expect.arrayContaining(["items", "ability", "pacing"]));

  const exported = await (await send(`/v1/xapi/export?${new URLSearchParams({ test: TEST })}`)).text();
  const statements = exported.trim().split("\n").map(JSON.parse).reverse();
  await send("/v1/xapi/statements", statements, { token: KEYS.south });
  const { id } = await elsewhere.startAttempt({ test: TEST, student: attempt.student });
  expect(await elsewhere.readEstimate(id)).toEqual(native);

  await saveBundle(bundle, scratch.path("model"));
  const logs = scratch.write("export.jsonl", exported);
  const { stdout, stderr } = await workings(["score", scratch.path("model"), "--logs", logs, "--format", "jsonl"]);
  expect(stdout, stderr).not.toBe("");
  expect(JSON.parse(stdout).ability.estimate).toBeCloseTo(native.ability.estimate, 5);
  expect(JSON.parse(stdout).items.Q2.pCorrect).toBeCloseTo(native.items.Q2.pCorrect, 5);
});

test("a test sent by the @xapi/xapi client is scored, and more marks mean more ability", async () => {
  const client = new XAPI({ endpoint: `${url}/v1/xapi/`, auth: XAPI.toBasicAuth("lms", KEYS.north) });
  const abilityOf = async (student, share) => {
    for (const [n, { id, maximum }] of items.entries()) {
      const about = { student, object: { id: `urn:workings:name:${id}` } };
      const result = { response: "7", score: { raw: share * maximum } };
      const statements = [
        statement("attempted", id, 60 * n, about),
        statement("answered", id, 60 * n + 50, { ...about, result }),
      ];
      expect((await client.sendStatements({ statements })).data).toEqual(statements.map(({ id }) => id));
    }
    const { id } = await host.startAttempt({ test: TEST, student, attempt: uuid("sitting") });
    expect((await host.readAttempt(id)).eventCount).toBe(2 * items.length);
    return (await host.readEstimate(id)).ability.estimate;
  };
  expect((await abilityOf("right", 1)) - (await abilityOf("wrong", 0))).toBeGreaterThan(1);
});
