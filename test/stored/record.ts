/**
 * Records what this release stores, from simulated students, with the results that it gives. Run it once for each new
 * format version, and never over an old one:
 *
 *     node --conditions=workings-source test/stored/record.ts test/fixtures/version-2
 */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { csvText } from "../../formats/table/write.ts";
import { folderStore } from "../../functions/store/folder.ts";
import { saveBundle } from "../../runtime/bundle-folder.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { marksSheetRows } from "../../training/simulate/tables.ts";
import { train } from "../../training/train.ts";
import { sendAttempt, testApi } from "../support/api.ts";

const folder = process.argv[2];
const save = (name, value) => writeFile(join(folder, name), `${JSON.stringify(value)}\n`);
await mkdir(folder);

// A tiny network keeps the files small, and still reads every kind of feature.
const [attempt, ...others] = simulate({ students: 41, items: 3 }).attempts;
const bundle = await train(others, { network: { cell: "gru", units: 2 } });
await saveBundle(bundle, join(folder, "bundle"));

const { host } = testApi(folderStore(join(folder, "store")));
const names = { test: "mock-1", cohort: "11A" };
await host.publishModel(names.test, bundle);
const { id } = await sendAttempt(host, attempt, names);

const cohort = (await host.openCohort(names)).id;
const marks = csvText([...marksSheetRows(simulate({ students: 12, items: 4 }))]);
const sheet = await host.uploadSheet(cohort, marks, { name: "marks.csv", boundaries: "A=70%,B=40%" });
await save("analysis.json", sheet.analysis);

const { student, events, marks: given, covariates, timeAllowance } = await host.readAttempt(id);
await save("recorded.json", {
  ids: { attempt: id, cohort, sheet: sheet.id },
  attempt: { student, test: names.test, events, marks: given, covariates, timeAllowance },
  estimate: await host.readEstimate(id),
  afterOneMinute: await host.readEstimate(id, { minutes: 1 }),
});
