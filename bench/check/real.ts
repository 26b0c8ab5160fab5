/** Real students who were held out of training, as they are and with changes planted in their work. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mean, shuffler, sum } from "d3-array";
import { type Attempt, hasLog, hasMarks, type LabelledAttempt } from "../../core/attempt.ts";
import { maxMark } from "../../core/marks/model.ts";
import { type Random, seededRandom } from "../../core/random.ts";
import { type ReadResult, readAttempts } from "../../formats/logs/read.ts";
import { measure, type Settings, type Sitting, trainedScorer } from "./rates.ts";

export const DATA_SETS = ["credential", "chess", "matura", "bank", "climate", "piaac"];

async function readDataSet(folder: string): Promise<ReadResult> {
  const file = (name: string): string | undefined => (existsSync(join(folder, name)) ? join(folder, name) : undefined);
  const logs = file("events.csv");
  const marks = logs ? undefined : file("marks.csv");
  return readAttempts({
    logs,
    marks,
    outcomes: file("outcomes.csv"),
    criterion: file("criterion.csv"),
    bank: file("items.csv"),
  });
}

type Plant = (attempt: Attempt, item: string, context: { max: number; random: Random }) => Attempt;

const withActions = (attempt: Attempt, item: string, rename: (action: string) => string): Attempt => ({
  ...attempt,
  events: attempt.events.map((event) => (event.item === item ? { ...event, action: rename(event.action) } : event)),
});

/** The time before each event, other than one that opens a visit, is multiplied. */
function withTimes(attempt: Attempt, factorOf: (item: string) => number): Attempt {
  let added = 0;
  const events = attempt.events.map((event, place) => {
    if (event.time === undefined) return event;
    added += (factorOf(event.item) - 1) * (event.time - (attempt.events[place - 1]?.time ?? event.time));
    return { ...event, time: event.time + added };
  });
  return { ...attempt, events };
}

const withMark = (attempt: Attempt, item: string, mark: (was: number) => number): Attempt =>
  attempt.marks?.[item] === undefined
    ? attempt
    : { ...attempt, marks: { ...attempt.marks, [item]: mark(attempt.marks[item]) } };

const leakedTo =
  (share: number): Plant =>
  (attempt, item, { max, random }) =>
    random() < share
      ? withTimes(
          withMark(attempt, item, () => max),
          (own) => (own === item ? 0.4 : 1),
        )
      : attempt;

const PLANTS: Record<string, { plant: Plant; count?: number; needs: (attempt: Attempt) => boolean }> = {
  // Those who were right are now wrong, and a third of the rest chose the new key.
  "re-keyed": {
    plant: (attempt, item, { max, random }) =>
      withMark(attempt, item, (was) => (was < max && random() < 1 / 3 ? max : 0)),
    needs: hasMarks,
  },
  renamed: {
    plant: (attempt, item) =>
      withActions(attempt, item, (action) => (/^(enter|leave|start|end)$/.test(action) ? action : `new_${action}`)),
    needs: ({ events }) => events.some(({ action }) => !/^(enter|leave)$/.test(action)),
  },
  leaked: { plant: leakedTo(1), needs: hasMarks },
  "four leaked": { plant: leakedTo(1), count: 4, needs: ({ marks = {} }) => Object.keys(marks).length >= 12 },
  "leaked to half": { plant: leakedTo(0.5), needs: hasMarks },
};

export async function measureDataSet(folder: string, name: string, settings: Settings): Promise<void> {
  const data = await readDataSet(join(folder, name));
  const shuffled = shuffler(seededRandom(1))(data.attempts.map(({ group, ...rest }): LabelledAttempt => rest));
  const itemCount = new Set(shuffled.flatMap(({ marks = {} }) => Object.keys(marks))).size;
  const isBank = itemCount > 3 * (mean(shuffled, ({ marks = {} }) => Object.keys(marks).length) ?? 0);
  const trainedOn = Math.min(isBank ? Number.POSITIVE_INFINITY : 300, shuffled.length >> 1);
  const heldOut = shuffled.slice(trainedOn);
  const scorer = await trainedScorer(name, shuffled.slice(0, trainedOn), { items: data.items }, settings);
  const { marks, logs } = scorer.bundle.manifest;
  const maxima = new Map(marks?.items.map((item) => [item.id, maxMark(item)]));
  const ids = (marks ?? logs?.layout)?.items.map(({ id }) => id) ?? [];
  const size = isBank ? Math.round(0.8 * heldOut.length) : Math.min(150, Math.round(0.8 * heldOut.length));
  const sample = (index: number, from: Attempt[] = heldOut): Attempt[] =>
    shuffler(seededRandom(2, index))([...from]).slice(0, size);
  const run = (
    label: string,
    attemptsOf: (index: number) => Omit<Sitting, "scorer">,
    sittings = settings.sittings,
  ): Promise<void> =>
    measure(
      `${name} (${trainedOn} in training, ${size} a sitting), ${label}`,
      (index) => ({ scorer, ...attemptsOf(index) }),
      { ...settings, sittings },
    );

  await run("unchanged", (index) => ({ attempts: sample(index) }));
  await run(`unchanged, all ${heldOut.length} at once`, () => ({ attempts: heldOut }), 1);
  // The top 40% of a normal measure average 1 SD above its mean.
  const strengthOf = ({ criterion, ability, marks = {} }: LabelledAttempt): number =>
    criterion ?? ability ?? sum(Object.values(marks));
  const strongest = heldOut.toSorted((a, b) => strengthOf(b) - strengthOf(a)).slice(0, 0.4 * heldOut.length);
  if (ids.length > 1)
    await run("unchanged, from the strongest 40%", (index) => ({ attempts: sample(index, strongest) }));
  if (heldOut.some(hasLog) && logs?.layout.speedVariance)
    await run("unchanged, 25% slower", (index) => ({
      attempts: sample(index).map((one) => withTimes(one, () => 1.25)),
    }));
  for (const [label, { plant, count = 1, needs }] of Object.entries(PLANTS)) {
    if (!heldOut.some(needs)) continue;
    await run(label, (index) => {
      const random = seededRandom(3, index);
      const planted = shuffler(random)([...ids]).slice(0, count);
      const attempts = sample(index).map((attempt) =>
        planted.reduce((soFar, item) => plant(soFar, item, { max: maxima.get(item) ?? 1, random }), attempt),
      );
      return { attempts, planted };
    });
  }
}
