import { expect, onTestFinished, test } from "vitest";
import { simulate } from "../../../training/simulate/simulate.ts";
import { KEYS, sendAttempt, startServer } from "../../support/api.ts";
import { workings } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { closeTo } from "./close-to.ts";

const scratch = scratchFolder();

test("capture with no model, export, train, publish, and get the CLI's estimates from the API", async () => {
  const { url, host, stop } = await startServer(["--data", scratch.path("data")]);
  onTestFinished(() => stop());
  const env = { ...process.env, WORKINGS_API_KEY: KEYS.north, WORKINGS_URL: url };
  const run = async (line) => {
    const { code, stdout, stderr } = await workings(line.split(" "), { env, cwd: scratch.folder });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const { attempts } = simulate({ students: 80, items: 4, seed: 2 });
  const names = { test: "mock", cohort: "11A" };
  const tickets = await Promise.all(attempts.map((attempt) => sendAttempt(host, attempt, names)));
  await expect(host.readEstimate(tickets[0].id)).rejects.toMatchObject({ code: "no-model" });

  const misspelt = await workings(["export", "--test", "mokc", "--out", scratch.folder], { env });
  expect([misspelt.code, misspelt.stderr]).toEqual([1, "workings: The server has no attempts at mokc.\n"]);
  await run("export --test mock --out .");
  await run("train --logs logs.csv --outcomes outcomes.csv --covariates covariates.csv --threads 1 --out model");
  const published = await run("publish model --test mock --rescore");
  const lines = await run(
    "score model --logs logs.csv --outcomes outcomes.csv --covariates covariates.csv --format jsonl",
  );

  const estimates = lines.trim().split("\n").map(JSON.parse);
  expect(estimates).toHaveLength(attempts.length);
  expect(published).toContain(estimates[0].model);
  for (const fromCli of estimates) {
    const { id } = tickets[attempts.findIndex(({ student }) => student === fromCli.student)];
    expect(Object.keys(fromCli.items)).toHaveLength(4);
    expect(await host.readEstimate(id)).toEqual(closeTo({ ...fromCli, test: "mock" }));
  }
  const cohort = await host.openCohort(names);
  const listing = await fetch(`${url}/v1/cohorts/${cohort.id}`, {
    headers: { Authorization: `Bearer ${cohort.token}` },
  });
  expect(listing.headers.get("Content-Encoding")).toBe("gzip");
  expect((await listing.json()).attempts).toHaveLength(attempts.length);
  expect(await run("publish --rollback --bank mock")).toMatch(/withdrawn\n.*Z +\S+Z/s);
  expect((await host.listModels("mock")).current).toBeUndefined();
  expect(await stop(), "it ends cleanly with models open on its side threads").toBe(0);
});

test.each([
  [{}, /Set WORKINGS_API_KEY/],
  [{ WORKINGS_API_KEY: KEYS.north, WORKINGS_URL: "not a URL" }, /not an http or https URL/],
])("publish says what is missing (%#)", async (settings, message) => {
  const { code, stderr } = await workings(["publish", "--list", "--test", "mock"], { env: settings });
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});
