/** Simulated files for trying the dashboard. */
import { Hono } from "hono";
import { csvText, logsCsv } from "workings/formats";
import type { Client } from "workings/sdk/client";
import { marksSheetRows, type SimulateOptions, simulate } from "workings/training";
import { DEMO_SIMULATION, SEEDS } from "./items.ts";

const MOCK = { students: 84, items: 20, minutes: Infinity, seed: SEEDS.samples };
const COHORT = { ...DEMO_SIMULATION, students: 1000, seed: SEEDS.samples };
/** Of the mock's marks, for grades 9 down to 4. */
const BOUNDARY_SHARES = [0.88, 0.78, 0.66, 0.54, 0.42, 0.3];

type Rows = (string | number)[][];

const mockRows = (options?: SimulateOptions): Rows => [...marksSheetRows(simulate({ ...MOCK, ...options }))];
const secondMock = (): Rows => mockRows({ sitting: 2, abilityShift: 0.4 });
const logs = (options?: SimulateOptions): string => [...logsCsv(simulate({ ...COHORT, ...options }).attempts)].join("");

/** A digit typed twice, and a question mark for a mark. */
function withSlips(rows: Rows): Rows {
  rows[9][4] = 22;
  rows[30][11] = "?";
  return rows;
}

const SAMPLES: Record<string, () => string> = {
  "simulated-first-mock.csv": () => csvText(mockRows()),
  "simulated-second-mock.csv": () => csvText(secondMock()),
  "simulated-mock-with-slips.csv": () => csvText(withSlips(secondMock())),
  "simulated-logs.csv": logs,
  "simulated-logs-reordered-options.csv": () => logs({ edits: [{ items: ["Q6"], reordered: true }] }),
  "simulated-logs-other-headings.csv": () => logs({ students: 200 }).replace("student,item,action", "who,screen,did"),
};

export function sampleRoutes(): Hono {
  const routes = new Hono();
  for (const [name, text] of Object.entries(SAMPLES))
    routes.get(`/${name}`, (context) => context.body(text(), 200, { "Content-Type": "text/csv; charset=utf-8" }));
  return routes;
}

/** Two mocks, the second with grades and with the change since the first. */
export async function uploadMocks(client: Client, cohort: string): Promise<void> {
  const file = (name: string): File => new File([SAMPLES[name]()], name);
  const first = await client.uploadSheet(cohort, file("simulated-first-mock.csv"), { title: "First mock (simulated)" });
  const outOf = first.analysis.questions.reduce((sum, { max }) => sum + max, 0);
  const boundaries = BOUNDARY_SHARES.map((share, place) => `${9 - place}=${Math.round(share * outOf)}`).join();
  const options = { title: "Second mock (simulated)", boundaries, earlier: first.id };
  await client.uploadSheet(cohort, file("simulated-second-mock.csv"), options);
}
