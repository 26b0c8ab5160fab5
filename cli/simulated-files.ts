import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../core/errors.ts";
import { covariatesCsv, logsCsv, outcomesCsv } from "../formats/logs/write.ts";
import { csvLine } from "../formats/table/write.ts";
import type { ItemEdit } from "../training/simulate/edits.ts";
import { type Simulation, simulateTest, type TestOptions } from "../training/simulate/simulate.ts";
import { bankRows, marksSheetRows, TRUTH_HEADER, truthRows } from "../training/simulate/tables.ts";
import { note, withProgress } from "./printing.ts";

interface SimulateFlags extends TestOptions {
  out: string;
  students: number;
  firstStudent: number;
  reorder?: string[];
  rekey?: string[];
  rename?: string[];
  unlog?: string[];
  harden?: string[];
  leak?: string[];
  retire?: string[];
}

const FILES = ["logs.csv", "outcomes.csv", "covariates.csv", "marks.csv", "bank.csv", "truth.csv"];
const LINES_PER_WRITE = 200;

export async function writeSimulatedFiles(flags: SimulateFlags): Promise<void> {
  const { out, students, firstStudent } = flags;
  const test = simulateTest({ ...flags, edits: editsOf(flags) });
  // A teacher's sheet has a column for every item, which no teacher keeps for random forms.
  const leftOut = flags.form === undefined ? [] : ["marks.csv"];
  await refuseToReplaceRealData(out);
  await mkdir(out, { recursive: true });
  const write = (name: string, lines: Iterable<string>): Promise<void> => writeFile(join(out, name), inChunks(lines));
  // Written first, so that a run that is cut short can be run again.
  await write("truth.csv", [csvLine(TRUTH_HEADER)]);

  // Events go straight to the file and only the rest is kept, so that a million students fit in memory.
  const simulation: Simulation = { attempts: [], items: test.items, bank: test.bank, truth: [] };
  let events = 0;
  await withProgress((onProgress) => {
    function* logs(): Generator<string> {
      for (let index = 0; index < students; index++) {
        const { attempt, truth } = test.student(firstStudent + index);
        yield* logsCsv([attempt], false).drop(index === 0 ? 0 : 1);
        events += attempt.events.length;
        simulation.attempts.push({ ...attempt, events: [] });
        simulation.truth.push(truth);
        onProgress("Simulating", index + 1, students);
      }
    }
    return write("logs.csv", logs());
  });
  await write("outcomes.csv", outcomesCsv(simulation.attempts));
  await write("covariates.csv", covariatesCsv(simulation.attempts));
  if (leftOut.includes("marks.csv")) await rm(join(out, "marks.csv"), { force: true });
  else await write("marks.csv", marksSheetRows(simulation).map(csvLine));
  await write("bank.csv", bankRows(simulation).map(csvLine));
  await write("truth.csv", truthRows(simulation).map(csvLine));
  const count = (value: number): string => Math.round(value).toLocaleString("en");
  note(
    `Simulated ${count(students)} students on ${count(test.items.length)} items in ${count(test.minutes)} minutes: ${count(events)} events.`,
    `Wrote ${FILES.filter((name) => !leftOut.includes(name)).join(", ")} to ${out}. The data is simulated: it shows nothing about real students.`,
  );
}

function editsOf(flags: SimulateFlags): ItemEdit[] {
  const edits: ItemEdit[] = [
    { items: flags.reorder, reordered: true },
    { items: flags.rekey, rekeyed: true },
    { items: flags.rename, renamed: { choose: "select", type: "key", drop: "place" } },
    { items: flags.unlog, unlogged: ["choose", "type", "drop"] },
    { items: flags.harden, harder: 1 },
    { items: flags.leak, leaked: 0.5 },
    { items: flags.retire, retired: true },
  ];
  return edits.filter(({ items }) => items);
}

async function refuseToReplaceRealData(folder: string): Promise<void> {
  const present = FILES.find((name) => existsSync(join(folder, name)));
  if (present === undefined) return;
  const truth = await readFile(join(folder, "truth.csv"), "utf8").catch(() => "");
  if (truth.startsWith(csvLine(TRUTH_HEADER))) return;
  throw new InputError(`${folder} holds a ${present} that is not from a simulation. Choose another folder.`);
}

/** `writeFile` makes a system call for each piece that it is given. */
function* inChunks(lines: Iterable<string>): Generator<string> {
  let pending: string[] = [];
  for (const line of lines) {
    if (pending.push(line) < LINES_PER_WRITE) continue;
    yield pending.join("");
    pending = [];
  }
  yield pending.join("");
}
