/**
 * What logs add to marks on real data, in five stratified folds.
 * usage: logs-and-marks.ts DATA_FOLDER   The folder holds climate-raw/ and pisa-times/.
 */
import { join } from "node:path";
import { group, sum } from "d3-array";
import type { LabelledAttempt } from "../core/attempt.ts";
import { readAttempts } from "../formats/logs/read.ts";
import { readRows } from "../formats/table/rows.ts";
import { heldOutEstimates } from "./held-out.ts";
import { CORRELATION, printComparison } from "./margin.ts";

async function compare(label: string, all: readonly LabelledAttempt[]): Promise<void> {
  const { attempts, estimates } = await heldOutEstimates(all, { withMarks: true });
  const judged = attempts.flatMap(({ student, ability: truth }, row) => {
    const { ability } = estimates[row];
    return truth === undefined ? [] : { student, truth, ability };
  });
  printComparison(label, CORRELATION, {
    students: judged.map(({ student }) => student),
    truth: judged.map(({ truth }) => truth),
    ours: judged.map(({ ability }) => ability?.estimate ?? Number.NaN),
    peers: { "Workings from marks alone": judged.map(({ ability }) => ability?.fromMarks.estimate ?? Number.NaN) },
  });
}

/** Times and marks on the first half of the items, laid end to end as a log, against the total on the second half. */
async function halves(file: string): Promise<LabelledAttempt[]> {
  const rows = (await readRows(file)).rows.slice(1).map(({ cells: [student, item, mark, seconds] }) => ({
    student,
    item,
    mark: Number(mark),
    seconds: Number(seconds),
  }));
  return [...group(rows, ({ student }) => student)].map(([student, own]) => {
    const first = own.slice(0, own.length / 2);
    const second = own.slice(own.length / 2);
    const events = first.flatMap(({ item, seconds }, place) => {
      const time = sum(first.slice(0, place), (earlier) => earlier.seconds);
      return [
        { item, action: "enter", time },
        { item, action: "leave", time: time + seconds },
      ];
    });
    return {
      student,
      events,
      marks: Object.fromEntries(first.map(({ item, mark }) => [item, mark])),
      ability: sum(second, ({ mark }) => mark),
    };
  });
}

const raw = (name: string): string => join(process.argv[2], "climate-raw", name);
const climate = await readAttempts(
  { logs: raw("cp025q01.csv"), outcomes: raw("pisa.csv") },
  { columns: { ability: "PV1CPRO" } },
);
await compare("climate-raw: one item against PV1CPRO", climate.attempts);
await compare(
  "pisa-times: six items against the other six",
  await halves(join(process.argv[2], "pisa-times", "pisaL.csv")),
);
