/** What becomes of changed items as models follow each other. Each test goes on from the one before. */
import { expect, test } from "vitest";
import { runDueChecks } from "workings/functions";
import { retrain, train } from "workings/training";
import { createScorer } from "../../core/scorer.ts";
import { scoreInContext } from "../../protocol/score-in-context.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { listen } from "../functions/standards/server.ts";
import { KEYS, testApi } from "../support/api.ts";
import { workings } from "../support/cli.ts";
import { memoryStore } from "../support/memory-store.ts";
import { changedIn, school } from "./support.ts";

const store = memoryStore();
const { app, host, as } = testApi(store);
const port = await listen(app);
const { items, sit } = school(8);
const again = () => retrain(host, { test: "t" }, { threads: 1 });
const marksOn = ({ candidate }, id) => candidate.manifest.marks.items.find((item) => item.id === id).students;
const named = async () => (await host.checkModel("t")).changed.map(({ id }) => id);
let early;
let late;

test("retraining first names an edited item, which stays untrusted until it has marks since", async () => {
  [early] = await sit(host, 90);
  await again();
  items[1].difficulty = 1.5;
  await sit(host, 60);
  expect((await again()).published).toBe(true);
  expect((await host.readCheck("t")).changed).toMatchObject([{ id: "Q1" }]);
});

test("once it is learnt anew, earlier work on it is neither scored nor trained on", async () => {
  [late] = await sit(host, 60);
  expect(marksOn(await again(), "Q1")).toBe(60 - 20);
  await sit(host, 40);
  const next = await again();
  expect([next.published, marksOn(next, "Q1")]).toEqual([true, 100 - 20]);
  await host.rescore("t");
  const rows = new Map((await host.readFeed()).attempts.map(({ id, estimate }) => [id, estimate]));
  expect(changedIn(await host.readEstimate(early))).toEqual(["Q1"]);
  expect(changedIn(await host.readEstimate(late))).toEqual([]);
  for (const [id, estimate] of [...rows].slice(0, 20))
    expect(changedIn(estimate)).toEqual(changedIn(await host.readEstimate(id)));
});

test("a leak is named again under the model that a rollback returns to, with no further marks", async () => {
  items[6].difficulty = -3;
  const [id] = await sit(host, 60);
  expect(await named()).toEqual(["Q6"]);
  for await (const { key } of store.list("checks-due/")) await store.erase(key);
  await testApi({ ...store }).host.rollBackModel("t");
  await runDueChecks(store);
  expect(changedIn(await host.readEstimate(id))).toEqual(["Q6"]);
});

test("a device gives the server's estimate, with a form, a leak, an edit and a retired item", async () => {
  await host.putBank("t", [
    { item: "Q2", version: "2" },
    { item: "Q5", retired: true },
  ]);
  const form = ["Q0", "Q2", "Q3", "Q5", "Q6"];
  const { id, token } = await host.startAttempt({ test: "t", student: "me", items: form, grants: ["model"] });
  const marks = { Q0: 1, Q2: 1, Q3: 0, Q6: 1 };
  await host.updateAttempt(id, { marks });
  const scorer = await createScorer(await as(token).downloadModel(id), await loadOnnxRuntime());
  const estimate = await scoreInContext(
    scorer,
    await as(token).readScoringContext(id),
  )({ student: "me", events: [], marks });
  const { ability, next } = await host.readEstimate(id);
  expect(estimate).toMatchObject({ ability, next: { ...next, stop: true } });
  expect([Object.keys(estimate.items), changedIn(estimate)]).toEqual([form, ["Q2", "Q6"]]);
  await scorer.release();
});

test("`workings retrain` exits with 2 and publishes nothing where old, wrong marks would make the model worse", async () => {
  const paper = school(8);
  const bank = paper.items.map(({ item, difficulty }) => ({
    item,
    parameters: { a: 1.7, b: [difficulty], students: 20 },
  }));
  const onPaper = { ...host, startAttempt: (start) => host.startAttempt({ ...start, test: "paper" }) };
  const { difficulty } = paper.items[0];
  paper.items[0].difficulty = 3;
  await paper.sit(onPaper, 200);
  paper.items[0].difficulty = difficulty;
  await host.putBank("paper", bank);
  const { current } = await host.publishModel("paper", await train([], { bank }));
  await paper.sit(onPaper, 40);
  const env = { ...process.env, WORKINGS_API_KEY: KEYS.north, WORKINGS_URL: `http://127.0.0.1:${port}` };
  const { code, stderr } = await workings(["retrain", "--test", "paper"], { env });
  expect([code, stderr.trim().split("\n").at(-1)]).toEqual([2, "Nothing was published."]);
  expect((await host.listModels("paper")).current).toBe(current);
});
