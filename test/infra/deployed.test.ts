/** The assets that `cdk deploy` would upload, under the Lambda emulator, against MinIO, held to their roles' policies. */
import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import {
  CreateMultipartUploadCommand,
  GetObjectCommand,
  ListMultipartUploadsCommand,
  ListObjectVersionsCommand,
} from "@aws-sdk/client-s3";
import { App } from "aws-cdk-lib";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { largestGap } from "../../bench/compare-devices.ts";
import { createScorer } from "../../core/scorer.ts";
import { logsCsv } from "../../formats/logs/write.ts";
import { csvText } from "../../formats/table/write.ts";
import { appendStatements } from "../../functions/records/attempts.ts";
import { testId } from "../../functions/records/ids.ts";
import { tenantOf } from "../../functions/records/tenant.ts";
import { voidStatements } from "../../functions/records/voided.ts";
import { WorkingsStack } from "../../infra/index.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { s3Store } from "../../store/s3.ts";
import { marksSheetRows } from "../../training/simulate/index.ts";
import { BODIES } from "../functions/api/route-samples.ts";
import { deploy } from "../lambda-runtime/deployment.ts";
import { gatewayFetch } from "../lambda-runtime/emulator.ts";
import { isAllowed, openGate } from "../lambda-runtime/gate.ts";
import { buildHandlers } from "../lambda-runtime/handlers.ts";
import { resolveStack } from "../lambda-runtime/template.ts";
import { asBatch, testApi } from "../support/api.ts";
import { smallBundle } from "../support/bundle.ts";
import { startMinio } from "../support/minio.ts";
import { scratchFolder } from "../support/scratch.ts";
import { softwareGpu } from "../support/software-gpu.ts";

const scratch = scratchFolder();
const simulation = await smallBundle();
const { bundle } = simulation;
const attempts = simulation.attempts.slice(0, 30).map(({ student, events }) => ({ student, events }));
const expected = await (await createScorer(bundle, await loadOnnxRuntime())).score(attempts);
const logs = [{ name: "logs.csv.gz", content: gzipSync([...logsCsv(attempts)].join("")) }];
// Shards are counted from a file's size, and these empty lines make three.
const padded = gzipSync([...logsCsv(attempts), "\n".repeat(1.7e6)].join(""), { level: 0 });
const threeShards = { logs: [{ name: "logs.csv.gz", content: padded }] };

async function synthesise(name, packages) {
  const app = new App({ outdir: scratch.path(name, "cdk.out") });
  const handlers = await buildHandlers(scratch.path(name), packages);
  return resolveStack(app, new WorkingsStack(app, "Workings", { handlers, gpu: name === "native" }));
}

const running = {};
beforeAll(async () => {
  await Promise.all([
    startMinio().then((minio) => Object.assign(running, { minio })),
    synthesise("native").then((stack) => Object.assign(running, { stack })),
  ]);
  running.aws = await deploy(running.stack, running.minio.env);
  running.api = await running.aws.coldApi();
  running.host = running.api.as();
  await running.host.publishModel("mock", bundle);
});
afterEach(() => expect(Object.values(running.aws.gates).flatMap(({ denied }) => denied)).toEqual([]));
afterAll(async () => {
  await running.aws?.stop();
  await running.minio?.stop();
});

const submit = (options) => running.host.submitJob({ test: "mock", logs, format: "jsonl", ...options });

async function estimatesOf(job) {
  const { state, error, result } = await running.host.readJob(job);
  expect([state, error]).toEqual(["done", undefined]);
  const lines = (await (await running.host.downloadJobFile(result.estimates)).text()).trim().split("\n");
  return lines.map((line) => JSON.parse(line)).sort((a, b) => a.student.localeCompare(b.student));
}

test("an attempt goes from its start to the library's estimate", async () => {
  const { id, token } = await running.host.startAttempt({ test: "mock", student: attempts[0].student });
  await running.api.as(token).appendEvents(id, asBatch(attempts[0].events));
  const { items, ability } = await running.host.readEstimate(id);
  expect(largestGap([items, ability], [expected[0].items, expected[0].ability])).toBeLessThan(1e-4);
  await expect(running.api.as("x".repeat(48)).readEstimate(id)).rejects.toMatchObject({ status: 401 });
});

test("a marks sheet gets its report, and the dashboard is served", async () => {
  const { id } = await running.host.openCohort({ test: "mock", cohort: "C1" });
  const sheet = await running.host.uploadSheet(id, csvText([...marksSheetRows(simulation)]));
  expect(await running.host.readSheetReport(id, sheet.id)).toContain("<svg");
  const page = await gatewayFetch(running.api.emulator)("https://api.example.org/dashboard/");
  expect([page.status, await page.text()]).toEqual([200, expect.stringContaining("main.js")]);
});

test("under a domain's mapping key, which the gateway takes off the path, the app's own addresses keep it", async () => {
  const WORKINGS_MAPPING = JSON.stringify({ domain: "api.example.org", prefix: "/tests" });
  const { emulator, as } = await running.aws.coldApi({ WORKINGS_MAPPING });
  const { tool, dashboardUrl } = await as().registerPlatform(BODIES.registerPlatform);
  expect(tool.loginUrl).toBe("https://api.example.org/tests/v1/lti/default/login");
  expect(dashboardUrl).toBe("https://api.example.org/tests/dashboard/");
  const get = (path, host = "api.example.org") => gatewayFetch(emulator)(`https://${host}${path}`);
  expect(new URL((await get("/dashboard")).headers.get("Location"), dashboardUrl.slice(0, -1)).href).toBe(dashboardUrl);
  expect(await (await get("/dashboard/")).text()).toContain('name="workings-api" content=".."');
  expect([(await get("/dashboard/main.js")).status, (await get("/v1/ready", "own.example.org")).status]).toEqual([
    200, 200,
  ]);
});

test("the API's log gives the metric filters their times, in whole lines of JSON", () => {
  const lines = running.api.emulator
    .output()
    .split("\n")
    .filter((line) => line.startsWith('{"route"'));
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ storeMilliseconds: expect.any(Number), scoringMilliseconds: expect.any(Number) }),
  );
  const filters = running.stack.ofType("AWS::Logs::MetricFilter");
  expect(filters.map(({ Properties }) => Properties.MetricTransformations[0].MetricValue)).toEqual(
    expect.arrayContaining(["$.storeMilliseconds", "$.scoringMilliseconds"]),
  );
});

test("a job follows the state machine to the library's estimates, though every step is delivered twice", async () => {
  const { job, state } = await submit(threeShards);
  await running.host.resumeJob(job);
  expect(state).toBe("splitting");
  const steps = [];
  await running.aws.runExecutions((perform) => async (resource, parameters) => {
    steps.push(parameters.Payload.step);
    await perform(resource, parameters);
    return perform(resource, parameters);
  });
  expect(steps).toEqual(["split", "score", "score", "score", "merge"]);
  expect(largestGap(await estimatesOf(job), expected)).toBeLessThan(1e-4);
});

test("a step that keeps failing fails the job, which then resumes", async () => {
  const { job } = await submit();
  const breakMerge = (perform) => (resource, parameters) =>
    parameters.Payload.step === "merge" ? Promise.reject(new Error("Out of memory")) : perform(resource, parameters);
  await expect(running.aws.runExecutions(breakMerge)).rejects.toThrow("The execution failed");
  expect(await running.host.readJob(job)).toMatchObject({ state: "failed", progress: { done: 1, total: 1 } });
  await running.host.resumeJob(job);
  await running.aws.runExecutions();
  expect(await estimatesOf(job)).toHaveLength(attempts.length);
});

test("the GPU array job gives the same estimates, on software Vulkan", async () => {
  const { job } = await submit({ ...threeShards, gpu: true });
  const onWebGpu = { ...softwareGpu(scratch.path("vulkan")), WORKINGS_DEVICE: "webgpu" };
  // The first child has two of the shards, and each process on software Vulkan takes seconds to compile its shaders.
  const deviceOf = (child) => (child === 0 ? { WORKINGS_DEVICE: "cpu" } : onWebGpu);
  const gates = [];
  await running.aws.runExecutions((perform) => async (resource, parameters) => {
    if (!resource.endsWith(":batch:submitJob.sync")) return perform(resource, parameters);
    return gates.push(await running.aws.submitToGpu(parameters, deviceOf));
  });
  expect(gates).toMatchObject([{ denied: [] }]);
  expect(largestGap(await estimatesOf(job), expected)).toBeLessThan(1e-4);
});

test("without onnxruntime-node the stack still scores, on WebAssembly", async () => {
  const aws = await deploy(await synthesise("wasm", ["onnxruntime-web"]), running.minio.env);
  try {
    const { id } = await running.host.startAttempt({ test: "mock", student: attempts[1].student });
    await running.host.appendEvents(id, asBatch(attempts[1].events));
    const { items } = await (await aws.coldApi()).as().readEstimate(id);
    expect(largestGap(items, expected[1].items)).toBeLessThan(1e-4);
  } finally {
    await aws.stop();
  }
});

test("erasure leaves the student in no version of any object", async () => {
  const { client, bucket: Bucket } = running.minio;
  const holding = async (student) => {
    const { Versions } = await client.send(new ListObjectVersionsCommand({ Bucket }));
    const read = async ({ Key, VersionId }) =>
      (await client.send(new GetObjectCommand({ Bucket, Key, VersionId }))).Body.transformToString();
    const bodies = await Promise.all(Versions.map(read));
    return Versions.filter((_, index) => bodies[index].includes(student)).map(({ Key }) => Key);
  };
  const { student } = attempts[0];
  const results = (await holding(student)).find((key) => key.includes("results"));
  await client.send(new CreateMultipartUploadCommand({ Bucket, Key: results }));
  expect(await running.host.eraseStudent(student)).toMatchObject({ attempts: 1, jobs: 3 });
  expect(await holding(student)).toEqual([]);
  expect((await client.send(new ListMultipartUploadsCommand({ Bucket }))).Uploads).toBeUndefined();
  await submit();
  await running.aws.runExecutions();
  expect(await holding(student)).toEqual([]);
  for (const { job } of await running.host.listJobs()) expect(await estimatesOf(job)).toHaveLength(attempts.length - 1);

  // Files that come late: to a job that has run, to one that has been deleted, and twice to one that waits.
  const { job } = (await running.host.listJobs())[0];
  const waiting = await submit();
  await running.host.cancelJob(waiting.job);
  const store = s3Store(Bucket, running.minio.config);
  for (const id of [job, job.replace(/.{4}$/, "0000"), waiting.job, waiting.job])
    await store.put(`jobs/default/uploads/${id}/logs-0`, [...logsCsv(attempts)].join(""));
  await running.aws.sweep();
  expect(await holding(student)).toEqual([]);
  expect(await holding(attempts[1].student)).toContain(`jobs/default/uploads/${waiting.job}/logs-0`);
});

test("marks that reach the API have the schedule name a changed item, and the feed then says so", async () => {
  const store = s3Store(running.minio.bucket, running.minio.config);
  const key = randomBytes(24).toString("hex");
  const direct = testApi(store, { apiKeys: [{ tenant: "default", key }] }).as(key);
  await direct.publishModel("renamed", bundle);
  const renamed = (event) => ({ ...event, action: event.action.replace("choose:", "select:") });
  const sendOne = async ({ events, ...attempt }) => {
    const { id } = await direct.startAttempt({ test: "renamed", student: `new ${attempt.student}` });
    await direct.appendEvents(id, asBatch(events.map(renamed)));
    await running.host.updateAttempt(id, { marks: attempt.marks });
    return id;
  };
  const ids = [];
  for (const attempt of simulation.attempts.slice(0, 32)) ids.push(await sendOne(attempt));
  await running.host.finishAttempt(ids[0]);
  const { cursor } = await running.host.readFeed();
  // A mark of long ago, which the checker deletes, and a statement that has been voided, which it reads.
  await store.put(`checks-due/default/${testId("renamed")}.1`, "");
  const tenant = tenantOf(store, "default");
  await appendStatements(tenant, ids[1], [{ id: "void", item: "Q1", actions: ["enter"] }]);
  await voidStatements(tenant, ["void"]);
  await running.aws.check();
  expect((await running.host.readCheck("renamed")).changed).toMatchObject([{ id: "Q2" }]);
  expect((await running.host.readFeed(cursor)).attempts).toMatchObject([
    { estimate: { items: { Q2: { changed: true } } } },
  ]);
});

test("a worker can write a large object and abandon one, and can touch nothing outside jobs", async () => {
  const { statements } = running.stack.lambda("jobs.handler");
  const store = s3Store(running.minio.bucket, { ...running.minio.config, endpoint: running.aws.gates.worker.url });
  async function* cutShort() {
    yield randomBytes(17 * 2 ** 20);
    await expect
      .poll(() => running.aws.gates.worker.calls.filter(({ resource }) => resource.endsWith("/large")).length, {
        timeout: 60_000,
      })
      .toBe(2);
    throw new Error("Cut short");
  }
  await expect(store.write("jobs/default/large", cutShort())).rejects.toThrow("Cut short");
  const gate = await openGate(statements, running.minio.config.endpoint);
  const confined = s3Store(running.minio.bucket, { ...running.minio.config, endpoint: gate.url });
  await Promise.allSettled([
    confined.get("attempts/default/a"),
    confined.put("models/default/m", ""),
    confined.erase("sheets/"),
  ]);
  gate.close();
  expect(gate.denied).toHaveLength(3);
});

test("every action that a role is granted has been used", () => {
  for (const [role, handler] of [
    ["api", "api.handler"],
    ["worker", "jobs.handler"],
    ["checker", "checks.handler"],
  ]) {
    const grants = running.stack
      .lambda(handler)
      .statements.flatMap((statement) =>
        [statement.Action]
          .flat()
          .flatMap((Action) => [statement.Resource].flat().map((Resource) => ({ ...statement, Action, Resource }))),
      );
    const isUsed = (grant) => running.aws.gates[role].needed.some((call) => isAllowed([grant], call));
    expect(grants.filter((grant) => !grant.Action.startsWith("logs:") && !isUsed(grant))).toEqual([]);
  }
});
