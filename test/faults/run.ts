/**
 * The fault test: everything that users do, at once, on two servers, while the store, the network and the servers
 * themselves fail. The seed fixes each part's draws, but not how the parts interleave.
 */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { constants, gunzipSync } from "node:zlib";
import { createScorer } from "../../core/scorer.ts";
import { openBundle } from "../../runtime/bundle-folder.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { pick, randomFor } from "./random.ts";
import { type Servers, startServers } from "./servers.ts";
import type { FaultyStore, StoreFaults } from "./stores.ts";
import * as workloads from "./workloads.ts";

export interface FaultRun extends StoreFaults {
  openStore(scratch: string, faults: StoreFaults): Promise<FaultyStore>;
  /** How long new work goes on being started. */
  seconds: number;
  /** How many times a server is killed in that time. */
  kills: number;
}

export interface FaultReport {
  /** Each promise that was broken. */
  findings: string[];
  counts: Record<string, number>;
}

const { sitAttempt, uploadSheets, runJob, publishModels, eraseStudent, watchClass, STUDENT_ID, TEST } = workloads;
const USERS = [
  sitAttempt,
  sitAttempt,
  sitAttempt,
  uploadSheets,
  runJob,
  publishModels,
  eraseStudent,
  eraseStudent,
  watchClass,
  workloads.syncGradebooks,
];

export async function runFaultTest({ openStore, seconds, kills, ...faults }: FaultRun): Promise<FaultReport> {
  const report: FaultReport = { findings: [], counts: {} };
  const onFinding = (finding: unknown): void => void report.findings.push(String(finding));
  const world = await createWorld(report);
  await using cleanUp = new AsyncDisposableStack();
  const scratch = await mkdtemp(join(tmpdir(), "workings-faults-"));
  cleanUp.defer(() => rm(scratch, { recursive: true, force: true, maxRetries: 5 }));
  const store = cleanUp.adopt(await openStore(scratch, faults), (opened) => opened.stop());
  const servers = cleanUp.adopt(await startServers(store, onFinding), (started) => started.stop());
  const reader = servers.client(randomFor(faults.seed, "reader"), 0);
  await reader.publishModel(TEST, world.bundles[0]);

  await store.setFaulty(true);
  const end = Date.now() + 1000 * seconds;
  const checks: workloads.Check[] = [];
  const users = USERS.map(async (workload, user) => {
    const random = randomFor(faults.seed, `user ${user}`);
    const client = servers.client(randomFor(faults.seed, `network ${user}`), faults.rate);
    do {
      const check = await workload(client, world, random).catch((error) => onFinding(`${workload.name}: ${error}`));
      if (check) checks.push(check);
    } while (Date.now() < end && report.findings.length < 20);
  });
  await Promise.all([...users, crashServers(servers, kills, seconds, faults.seed)]);
  await store.setFaulty(false);
  world.count("kills", kills);
  world.count("store faults", await store.faultCount());

  for (const check of checks) await check(reader).catch(onFinding);
  // Stopped first, so that nothing moves during the search.
  await servers.stop();
  for (const finding of await searchForErased(store, world)) onFinding(finding);
  return report;
}

async function createWorld({ counts }: FaultReport): Promise<workloads.World> {
  const fixtures = join(import.meta.dirname, "../fixtures/version-1-full");
  const bundles = await Promise.all(["bundle", "outcome-bundle"].map((name) => openBundle(join(fixtures, name))));
  const scorers = new Map();
  for (const bundle of bundles) scorers.set(bundle.id, await createScorer(bundle, await loadOnnxRuntime()));
  return {
    bundles,
    scorers,
    samples: simulate({ students: 40, items: 5 }).attempts,
    students: [],
    sitting: new Set(),
    erased: new Set(),
    gradebooks: [{ rows: new Map() }, { rows: new Map() }],
    count(what, amount = 1) {
      counts[what] = (counts[what] ?? 0) + amount;
    },
  };
}

async function crashServers(servers: Servers, kills: number, seconds: number, seed: number): Promise<void> {
  const random = randomFor(seed, "kills");
  const start = Date.now();
  for (let kill = 0; kill < kills; kill++) {
    await sleep(Math.max(0, start + (1000 * seconds * (kill + 0.3 + 0.5 * random())) / kills - Date.now()));
    await servers.crash(pick(random, [0, 1]));
  }
}

async function searchForErased(store: FaultyStore, { erased, count }: workloads.World): Promise<string[]> {
  const findings: string[] = [];
  const unseen = new Set(["attempts", "sheets", "jobs"]);
  for await (const { name, bytes } of store.everyObject()) {
    count("objects searched");
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    const text =
      name +
      Buffer.from(isGzip ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes).toString("latin1");
    const students = new Set(text.match(STUDENT_ID));
    if (students.size > 0) unseen.delete(name.split("/")[0]);
    for (const student of students.intersection(erased)) findings.push(`${student} was erased, and is in ${name}.`);
  }
  return [
    ...findings,
    ...Array.from(unseen, (kind) => `The search can see no student in ${kind}/, so proves nothing.`),
  ];
}
