/** The fuller fixtures: default bundles, a study, jobs, statements, an erasure and an LTI registration. */
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { createScorer } from "../../core/scorer.ts";
import { performStep } from "../../functions/jobs/steps.ts";
import { studyReport } from "../../reports/study/report.ts";
import { openBundle } from "../../runtime/bundle-folder.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { folderStore } from "../../store/folder.ts";
import { testApi, textOf } from "../support/api.ts";
import { scratchFolder } from "../support/scratch.ts";
import { like, likeEstimate } from "./like.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures");
const versions = readdirSync(FIXTURES).filter((name) => name.endsWith("-full"));
const readJson = (...path) => JSON.parse(readFileSync(join(FIXTURES, ...path), "utf8"));
const rowsOf = (csv) => parse(csv, { columns: true, cast: true });
const scratch = scratchFolder();

describe.each(versions)("%s", (version) => {
  const recorded = readJson(version, "recorded.json");
  const { attempts, ownAttempts, estimates } = readJson(version, "estimates.json");
  cpSync(join(FIXTURES, version, "store"), scratch.path(version), { recursive: true });
  const store = folderStore(scratch.path(version));
  const runs = [];
  const { host, app } = testApi(store, { jobs: { hasGpu: false, start: async (run) => void runs.push(run) } });
  const download = async (link) => rowsOf(await (await host.downloadJobFile(link)).text());

  test.each(Object.keys(estimates))(
    "%s gives the recorded estimates, on whole and unfinished attempts",
    async (name) => {
      const scorer = await createScorer(await openBundle(join(FIXTURES, version, name)), await loadOnnxRuntime());
      const scored = ownAttempts?.[name] ?? attempts;
      expect(await scorer.score(scored)).toMatchObject(
        estimates[name].map((estimate, row) => likeEstimate(version, estimate, scored[row])),
      );
    },
  );

  test("theta stays within a standard error of the recorded IRT estimate, once the marks are in", async () => {
    const scorer = await createScorer(await openBundle(join(FIXTURES, version, "bundle")), await loadOnnxRuntime());
    const rows = [...attempts.keys()].filter((row) => attempts[row].events.length === 0 && attempts[row].marks.Q1 >= 0);
    expect(rows.length).toBeGreaterThan(0);
    for (const row of rows) {
      const { estimate, se } = estimates.bundle[row].ability;
      const [{ ability }] = await scorer.score([attempts[row - 1]]);
      expect(ability).toMatchObject({ fromMarks: like({ estimate, se }), scaleId: expect.any(String) });
      expect(Math.abs(ability.estimate - estimate)).toBeLessThanOrEqual(se);
    }
  });

  test("the study makes its report", () => {
    const study = readJson(version, "study.json");
    const report = studyReport(study);
    for (const { item } of study.item.items) expect(report).toContain(item);
    expect(report).not.toMatch(/\b(undefined|NaN)\b/);
  });

  test("a finished job gives its results", async () => {
    const { state, result } = await host.readJob(recorded.ids.jobs.done);
    const { attempts, rejectedRows, notes } = recorded.job;
    expect({ state, ...result }).toMatchObject({ state: "done", attempts, rejectedRows, notes });
    expect(await download(result.estimates)).toEqual(rowsOf(recorded.job.estimates));
    expect(await download(result.rejected)).toEqual(rowsOf(recorded.job.rejected));
  });

  test("a job that was split is scored and merged by this release", async () => {
    const job = recorded.ids.jobs.split;
    await host.cancelJob(job);
    await host.resumeJob(job);
    const run = runs.pop();
    const { shards } = await performStep(store, { ...run, step: "split" });
    for (const shard of shards) await performStep(store, { ...run, step: "score", shard });
    await performStep(store, { ...run, step: "merge" });
    const { result } = await host.readJob(job);
    // A version 1 bundle's theta from a log is given differently, and so is whether it is thin.
    const isKept = ([column]) => !version.startsWith("version-1") || !/^(ability|thin)/.test(column);
    const expected = rowsOf(recorded.job.estimates).map((row) =>
      Object.fromEntries(Object.entries(row).filter(isKept)),
    );
    expect(await download(result.estimates)).toMatchObject(like(expected));
    expect(await download(result.rejected)).toMatchObject(like(rowsOf(recorded.job.rejected)));
  });

  test("a job that awaits its upload still does", async () => {
    expect(await host.readJob(recorded.ids.jobs.awaiting)).toMatchObject({
      state: "awaiting-upload",
      uploads: [{ name: "logs.csv" }],
    });
  });

  test("xAPI statements give the same attempt, without the one that was voided", async () => {
    const { test, logs, outcomes } = recorded.statements;
    expect(rowsOf(await textOf(host.exportTable("logs", { test })))).toMatchObject(rowsOf(logs));
    expect(rowsOf(await textOf(host.exportTable("outcomes", { test })))).toMatchObject(rowsOf(outcomes));
  });

  // Version 1 had no banks, and no feed.
  for (const { bank, test: settings, feed } of recorded.banked ? [recorded.banked] : []) {
    test("a bank, its test and the feed are as they were", async () => {
      expect(await host.readBank(bank.bank)).toMatchObject(bank);
      expect(await host.readTest(settings.test)).toMatchObject(settings);
      expect(feed.attempts).toHaveLength(1);
      expect((await host.readFeed()).attempts).toMatchObject(like(feed.attempts));
    });
  }

  test("an erased student stays erased", async () => {
    const { erasedStudent: student, ids, attempt } = recorded;
    await expect(host.readAttempt(ids.erasedAttempt)).rejects.toMatchObject({ code: "erased" });
    await expect(host.startAttempt({ test: attempt.test, student })).rejects.toMatchObject({ code: "erased" });
    const { analysis } = await host.readSheet(ids.cohort, ids.earlierSheet);
    expect(analysis.students).toHaveLength(23);
    expect(JSON.stringify(analysis)).not.toContain(student);
  });

  test("the LTI registration and the tool's keys are kept", async () => {
    expect(await host.listPlatforms()).toMatchObject([recorded.platform]);
    const { keys } = await (await app.request(recorded.platform.tool.keysUrl)).json();
    expect(keys).toEqual(expect.arrayContaining(recorded.toolKeys.keys));
  });
});
