/**
 * Records what this release stores, from simulated students, with the results that it gives. Run it once for each new
 * format version, and never over an old one:
 *
 *     node --conditions=workings-source test/stored/record.ts test/fixtures/version-2-full
 */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createScorer } from "../../core/scorer.ts";
import { logsCsv } from "../../formats/logs/write.ts";
import { toXapi } from "../../formats/standards/xapi-export.ts";
import { csvText } from "../../formats/table/write.ts";
import { performStep } from "../../functions/jobs/steps.ts";
import { saveBundle } from "../../runtime/bundle-folder.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { folderStore } from "../../store/folder.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { marksSheetRows } from "../../training/simulate/tables.ts";
import { runStudy } from "../../training/study/study.ts";
import { train } from "../../training/train.ts";
import { KEYS, sendAttempt, testApi } from "../support/api.ts";
import { attemptOf, describeItems, drawCohort, makeBank } from "../training/ability/cohorts.ts";

const folder = process.argv[2];
const save = (name, value) => writeFile(join(folder, name), `${JSON.stringify(value)}\n`);
await mkdir(folder);

// Default bundles on both ability scales: between them they have every target and every member.
const simulated = simulate({ students: 308, items: 5, abilityOutcome: true }).attempts.map((attempt, row) => ({
  ...attempt,
  covariates: { priorScore: Math.round(50 + 10 * attempt.ability + (row % 7)) },
}));
const unseen = simulated.slice(0, 8).map(({ student, events, marks, covariates, timeAllowance }) => {
  return { student, events, marks, covariates, timeAllowance };
});
const trainees = simulated.slice(8);
const bundle = await train(trainees.map(({ ability, covariates, ...attempt }) => attempt));
// Logs that tell of ability, on typed and multiple-choice items, so that times, options and actions all earn a place.
const bank = makeBank(8).map((item, index) => (index % 2 ? item : makeBank(8, { choice: true })[index]));
const telling = drawCohort({ bank, students: 2004, seed: 1, paceCorrelation: 0.4 }).map(attemptOf);
const bundles = {
  bundle,
  "outcome-bundle": await train(trainees),
  "marks-bundle": await train(trainees.map(({ student, marks }) => ({ student, marks, events: [] }))),
  "process-bundle": await train(telling.slice(4), { items: describeItems(bank) }),
};

const wholeAndInPart = (whole, row) => [
  whole,
  row % 2 ? { ...whole, marks: {} } : { ...whole, events: [] },
  { ...whole, marks: {}, events: whole.events.slice(0, 3 * row) },
];
const attempts = unseen.flatMap(wholeAndInPart);
const ownAttempts = { "process-bundle": telling.slice(0, 4).flatMap(wholeAndInPart) };
const estimates = {};
for (const [name, each] of Object.entries(bundles)) {
  await saveBundle(each, join(folder, name));
  estimates[name] = await (await createScorer(each, await loadOnnxRuntime())).score(ownAttempts[name] ?? attempts);
}
await save("estimates.json", { attempts, ownAttempts, estimates });

await save("study.json", await runStudy(trainees.slice(0, 60), { cells: ["gru"], layers: 1 }));

const store = folderStore(join(folder, "store"));
const runs = [];
const { host, app } = testApi(store, { jobs: { hasGpu: false, start: async (run) => void runs.push(run) } });
const post = async (path, body) => {
  const headers = { Authorization: `Bearer ${KEYS.north}`, "Content-Type": "application/json" };
  const response = await app.request(path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
};
const names = { test: "mock-1", cohort: "11A" };
await host.publishModel(names.test, bundle);
const [attempt, erased, byStatements] = unseen;
const { id } = await sendAttempt(host, attempt, names);

// A student whose work came as xAPI statements, the last of them voided.
const statements = toXapi(
  { ...byStatements, test: "https://lms.example.org/tests/1" },
  { homePage: "https://lms.example.org" },
);
const statementIds = await post("/v1/xapi/statements", statements);
await post("/v1/xapi/statements", {
  actor: statements[0].actor,
  verb: { id: "http://adlnet.gov/expapi/verbs/voided" },
  object: { objectType: "StatementRef", id: statementIds.at(-1) },
});
const exported = async (table) =>
  Buffer.concat(await Array.fromAsync(host.exportTable(table, { test: "https://lms.example.org/tests/1" }))).toString();

// Two mocks of one cohort. The later has a repeated row, a doubtful cell and a note under its marks.
const cohort = (await host.openCohort(names)).id;
const rowsOf = (seed) => [...marksSheetRows(simulate({ students: 24, items: 6, seed }))];
const earlier = await host.uploadSheet(cohort, csvText(rowsOf(2)), { name: "november.csv" });
const rows = rowsOf(3);
rows.at(-2)[rows.at(-2).length - 2] = 99;
rows.push(rows.at(-1), [], ["Marked in a hurry"]);
const options = { name: "march.csv", boundaries: "A=70%,B=40%", earlier: earlier.id };

// One job is done, one is split and not yet scored, and one awaits its upload.
const logs = [{ name: "logs.csv", content: `${[...logsCsv(unseen)].join("")}${unseen[3].student},Q1,enter,soon\n` }];
async function work(steps) {
  const { job } = await host.submitJob({ test: names.test, logs });
  const run = runs.pop();
  const { shards } = await performStep(store, { ...run, step: "split" });
  if (steps === "split") return job;
  for (const shard of shards) await performStep(store, { ...run, step: "score", shard });
  await performStep(store, { ...run, step: "merge" });
  return job;
}

const erasedAttempt = (await sendAttempt(host, erased, names)).id;
await host.eraseStudent(erased.student);
const sheet = await host.uploadSheet(
  cohort,
  csvText(
    rows.map((row) => row.map((cell, column) => (column === 0 && cell === erased.student ? "late-entry" : cell))),
  ),
  options,
);
await save("analysis.json", sheet.analysis);
const jobs = {
  done: await work("all"),
  split: await work("split"),
  awaiting: (await post("/v1/jobs", { test: names.test, logs: ["logs.csv"] })).job,
};
const { result } = await host.readJob(jobs.done);

// The LTI signing key that this leaves in the store is made here, and is used nowhere else.
const platform = await host.registerPlatform({
  name: "lms",
  issuer: "https://lms.example.org",
  clientId: "client-1",
  deploymentIds: ["d1"],
  authorizationUrl: "https://lms.example.org/authorize",
  keysUrl: "https://lms.example.org/keys",
  tests: [names.test],
  playerUrl: "https://player.example.org/",
});

// A test on a shared bank, with an edited and a retired item, and a finished attempt in the feed.
await host.putBank("maths", [
  { item: "Q1", version: "2" },
  { item: "Q2", topic: "Algebra" },
  { item: "Q3", retired: true },
]);
await host.putTest({ test: "autumn", bank: "maths", items: ["Q1", "Q2"], timeLimit: 30 });
await host.publishModel({ bank: "maths" }, bundles["marks-bundle"]);
await host.finishAttempt((await sendAttempt(host, unseen[4], { test: "autumn", cohort: "11A" })).id);
const banked = { bank: await host.readBank("maths"), test: await host.readTest("autumn"), feed: await host.readFeed() };

const { student, events, marks: given, covariates, timeAllowance } = await host.readAttempt(id);
await save("recorded.json", {
  ids: { attempt: id, cohort, sheet: sheet.id, earlierSheet: earlier.id, erasedAttempt, jobs },
  attempt: { student, test: names.test, events, marks: given, covariates, timeAllowance },
  estimate: await host.readEstimate(id),
  afterOneMinute: await host.readEstimate(id, { minutes: 1 }),
  erasedStudent: erased.student,
  statements: {
    test: "https://lms.example.org/tests/1",
    logs: await exported("logs"),
    outcomes: await exported("outcomes"),
  },
  job: {
    attempts: result.attempts,
    rejectedRows: result.rejectedRows,
    notes: result.notes,
    estimates: await (await host.downloadJobFile(result.estimates)).text(),
    rejected: await (await host.downloadJobFile(result.rejected)).text(),
  },
  banked,
  platform,
  toolKeys: await (await app.request("/v1/lti/keys")).json(),
});
