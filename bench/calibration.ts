/**
 * Calibrating a bank from marks alone: its cost at full size, and how well later trainings add to it and keep its scale.
 * usage: calibration.ts [--size | --scale]   Both by default.
 * The students are simulated, with probit curves, which are not the model's.
 */
import { deviation, least, mean, range } from "d3-array";
import { randomNormal } from "d3-random";
import type { LabelledAttempt } from "../core/attempt.ts";
import { readBundle } from "../core/bundle.ts";
import { itemAt } from "../core/marks/irt.ts";
import type { MarksModel } from "../core/marks/model.ts";
import { seededRandom } from "../core/random.ts";
import { createScorer } from "../core/scorer.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { sparseMarks } from "../training/marks/sparse-marks.ts";
import { trainMarksModel } from "../training/marks/train.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { train } from "../training/train.ts";
import { printRow, timed } from "./table.ts";

/** Gives a student's next item from those that they have had and their running level, or nothing at the end. */
type Form = (given: ReadonlySet<number>, level: number) => number | undefined;

/** Families of five. Every fifth family is multiple choice, and every seventh is out of 3. */
function simulatedBank(size: number, seed: number) {
  const random = seededRandom(seed);
  const normal = randomNormal.source(random)(0, 1);
  const familyDifficulties = range(size / 5).map(normal);
  const items = range(size).map((j) => {
    const family = Math.floor(j / 5);
    const options = family % 5 === 0 ? 4 : undefined;
    const max = !options && family % 7 === 3 ? 3 : 1;
    const row = { item: `Q${j}`, family: `F${family}`, max, options };
    return { row, difficulty: familyDifficulties[family] + 0.3 * normal(), noise: 1.1 * Math.exp(0.25 * normal()) };
  });
  let students = 0;
  const sit = (count: number, form: Form, growth = 0, easier = (_item: number) => 0): LabelledAttempt[] => {
    const abilities = range(count).map(normal);
    const centre = mean(abilities) as number;
    return abilities.map((ability) => {
      const marks: Record<string, number> = {};
      const given = new Set<number>();
      for (let level = 0, j = form(given, level); j !== undefined; j = form(given.add(j), level)) {
        const { row, difficulty, noise } = items[j];
        const performance = ability - centre + growth + easier(j) - difficulty + noise * normal();
        const earned = range(row.max).filter((k) => performance > (2 * k + 1) / row.max - 1).length;
        marks[row.item] = row.options && random() < 0.22 ? 1 : earned;
        level += (marks[row.item] > row.max / 2 ? 1.2 : -1.2) / (1 + given.size / 2);
      }
      return { student: `S${students++}`, events: [], marks };
    });
  };
  const forms = {
    fixed:
      (from: number, length: number): Form =>
      (given) =>
        given.size < length ? (7 * (from + given.size)) % size : undefined,
    random:
      (length: number): Form =>
      (given) => {
        for (let j = 0; given.size < length; ) {
          j = Math.floor(random() * size);
          if (!given.has(j)) return j;
        }
        return undefined;
      },
    adaptive:
      (length: number): Form =>
      (given, level) =>
        given.size < length
          ? least(
              range(size).filter((j) => !given.has(j)),
              (j) => Math.abs(items[j].difficulty - level) + 0.3 * random(),
            )
          : undefined,
  };
  return { bank: items.map(({ row }) => row), sit, forms };
}

async function measureSize(): Promise<void> {
  const runtime = await loadOnnxRuntime();
  for (const size of [250, 5000]) {
    const { bank, sit, forms } = simulatedBank(size, 1);
    const attempts = sit(4 * size, forms.random(30));
    const { result: bundle, cpuSeconds } = await timed(() => train(attempts, { bank }));
    const name = `${size} items, ${attempts.length} simulated students x 30 marks`;
    const peak = `${Math.round(process.resourceUsage().maxRSS / 1024)} MB at most`;
    printRow(`Train on marks, ${name}`, `${cpuSeconds.toFixed(1)} CPU s, ${peak}`, "", "< 120 CPU s, < 1 GB");
    const opened = await timed(async () =>
      createScorer(await readBundle(async (file) => bundle.files.get(file)), runtime),
    );
    const some = attempts.slice(0, 1000);
    await opened.result.score(some);
    const scored = await timed(() => opened.result.score(some));
    const kilobytes = JSON.stringify(scored.result).length / some.length / 1000;
    printRow(
      `Open the model, then an estimate, ${name}`,
      `${opened.cpuSeconds.toFixed(2)} CPU s; ${scored.cpuSeconds.toFixed(2)} CPU ms, ${kilobytes.toFixed(1)} kB`,
    );
  }
}

async function calibrate(attempts: LabelledAttempt[], marks?: MarksModel): Promise<MarksModel> {
  return (await trainMarksModel(sparseMarks(attempts), { irtOnly: true, anchor: marks && { manifest: { marks } } }))
    .model;
}

const SEEDS = range(10);
const summary = (values: number[]): string => `${mean(values)?.toFixed(3)} (SD ${deviation(values)?.toFixed(3)})`;

async function measureScale(): Promise<void> {
  const designs: Record<string, (bank: ReturnType<typeof simulatedBank>) => LabelledAttempt[][]> = {
    "a new form with 10 of 25 items in common": ({ sit, forms }) => [
      sit(400, forms.fixed(0, 25)),
      sit(400, forms.fixed(15, 25), 0.7),
    ],
    "adaptive sittings of 20 items": ({ sit, forms }) => [
      sit(400, forms.random(25)),
      sit(400, forms.adaptive(20), 0.7),
    ],
    "a form with 5 of 25 items leaked": ({ sit, forms }) => [
      sit(400, forms.fixed(0, 25)),
      sit(400, forms.fixed(0, 25), 0.7, (j) => (j < 35 && j % 7 === 0 ? 1.5 : 0)),
    ],
  };
  for (const [name, design] of Object.entries(designs)) {
    const growth: number[] = [];
    for (const seed of SEEDS) {
      const [autumn, spring] = design(simulatedBank(200, seed));
      growth.push((await calibrate(spring, await calibrate(autumn))).ability.mean);
    }
    printRow(`Simulated growth of 0.7 SD, through ${name}`, summary(growth), "", "within 0.1");
  }

  const errors: Record<string, number[]> = { together: [], added: [], again: [], last: [] };
  for (const seed of SEEDS) {
    const { sit, forms } = simulatedBank(20, seed);
    const truth = await calibrate(sit(5000, forms.fixed(0, 20)));
    const cohorts = range(5).map(() => sit(100, forms.fixed(0, 20)));
    let added: MarksModel | undefined;
    let again: MarksModel | undefined;
    for (const [k, cohort] of cohorts.entries()) {
      added = await calibrate(cohort, added);
      again = await calibrate(cohorts.slice(0, k + 1).flat(), again);
    }
    const models = { together: await calibrate(cohorts.flat()), added, again, last: await calibrate(cohorts[4]) };
    for (const [name, model] of Object.entries(models as Record<string, MarksModel>)) {
      const gaps = model.items.flatMap((item, j) =>
        [-1.3, 0, 1.3].map((z) => itemAt(item, z).mean - itemAt(truth.items[j], z).mean),
      );
      errors[name].push(Math.sqrt(mean(gaps, (gap) => gap ** 2) as number));
    }
  }
  const [together, added, again, last] = Object.values(errors).map((values) => mean(values)?.toFixed(3));
  printRow(
    "Error of an item's expected mark after five simulated cohorts of 100",
    `${added} one at a time; ${again} retraining on all so far`,
    `${together} in one training; ${last} from the last alone`,
  );
}

/** The simulator's students guess and run out of time. Each link is judged by how far apart its two cohorts really are. */
async function measureLinkError(): Promise<void> {
  const links: { error: number; stated: number }[] = [];
  for (const seed of range(1, 25)) {
    const bank = { items: 64, familySize: 4, archetypes: 0, seed };
    const first = simulate({ ...bank, students: 240, form: 10 });
    const second = simulate({ ...bank, students: 120, form: 14, firstStudent: 1000, abilityShift: 0.7 });
    const [before, after] = [first, second].map(({ truth }) => truth.map(({ ability }) => ability));
    const growth = ((mean(after) as number) - (mean(before) as number)) / (deviation(before) as number);
    const { ability, linkError = 0 } = await calibrate(second.attempts, await calibrate(first.attempts));
    links.push({ error: ability.mean - growth, stated: linkError });
  }
  const [real, stated] = (["error", "stated"] as const).map((part) =>
    Math.sqrt(mean(links, (link) => link[part] ** 2) as number).toFixed(3),
  );
  printRow("Error of a link to 120 simulated students, on a bank with 40 marks an item", `${real}; stated, ${stated}`);
}

if (!process.argv.includes("--scale")) await measureSize();
if (!process.argv.includes("--size")) {
  await measureScale();
  await measureLinkError();
}
