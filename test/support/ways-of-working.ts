/**
 * One-item logs with known strategies, or with none. The students follow scripts, forget steps, stray, and differ in speed
 * and persistence, so little of what the mixture assumes is true of them.
 */
import { bisectRight, cumsum, range, rollups, shuffler, sum } from "d3-array";
import { randomGamma, randomLogNormal } from "d3-random";
import type { ActionEvent, LabelledAttempt } from "../../core/attempt.ts";
import { splitByItem } from "../../core/logs/item-logs.ts";
import { marksMatrix } from "../../core/marks/matrix.ts";
import { type Random, seededRandom } from "../../core/random.ts";
import { isFinishedLog, logClassifier, type StrategyEstimate } from "../../core/strategies/estimate.ts";
import type { StrategiesModel } from "../../core/strategies/model.ts";
import { fitLayout } from "../../training/logs/fit-layout.ts";
import { fitStrategies } from "../../training/strategies/fit-strategies.ts";

export interface Way {
  share: number;
  passRate?: number;
  actions(random: Random): string[];
  /** Multiplies the pause before the first action, and every pause. */
  reading?: number;
  slowness?: number;
}

const whole = (random: Random, low: number, high: number): number => low + Math.floor(random() * (high - low + 1));
const pick = <T>(random: Random, all: readonly T[]): T => all[whole(random, 0, all.length - 1)];
const times = (count: number, draw: () => string | string[]): string[] => range(count).flatMap(draw);
const length = (random: Random, median: number, spread: number): number =>
  Math.round(median * randomLogNormal.source(random)(0, spread)());
const names = (count: number): string[] => range(count).map((place) => `page${place + 1}`);

function weighted(random: Random, weights: readonly number[]): number {
  return bisectRight(cumsum(weights), random() * sum(weights));
}

const habit = (random: Random, count: number, shape: number): number[] =>
  range(count).map(randomGamma.source(random)(shape));

/** Drops a tenth of the steps, and adds stray ones. */
function sloppy(random: Random, script: readonly string[], strays = ["scroll", "zoom", "flag", "glossary"]): string[] {
  const stray = (): string[] => (random() < 0.15 ? [pick(random, strays)] : []);
  return [...stray(), ...script.flatMap((action) => [...(random() < 0.1 ? [] : [action]), ...stray()])];
}

function walk(random: Random, rows: readonly number[][], steps: number): string[] {
  let state = whole(random, 0, rows.length - 1);
  return times(steps, () => {
    state = weighted(random, rows[state]);
    return `page${state + 1}`;
  });
}

const chain = (seed: number, states: number, shape: number): number[][] =>
  range(states).map((state) => habit(seededRandom(seed, state), states, shape));

const favouring = (favourites: number[]): Way => ({
  share: 1,
  actions: (random) => {
    const weights = range(9).map((page) => (favourites.includes(page) ? 8 : 1));
    return times(4 + length(random, 10, 0.5), () => `page${weighted(random, weights) + 1}`);
  },
});

const scripted = (share: number, passRate: number, script: (random: Random) => string[]): Way => ({
  share,
  passRate,
  actions: (random) => sloppy(random, script(random)),
});

const setting = (random: Random): number => pick(random, [-2, -1, 1, 2]);

export const PLANTED = {
  scripts: [
    scripted(0.4, 0.85, (random) => ["table", "sort", ...times(whole(random, 1, 4), () => ["row", "note"]), "check"]),
    scripted(0.35, 0.5, (random) => ["graph", ...times(whole(random, 2, 7), () => "trace"), "ruler"]),
    scripted(0.25, 0.2, () => []),
  ],
  "five scripts that share steps": [
    scripted(0.3, 0.8, () => ["read", "table", "sort", "sum", "check"]),
    scripted(0.25, 0.7, () => ["read", "graph", "trace", "ruler", "check"]),
    scripted(0.2, 0.4, (random) => times(whole(random, 2, 5), () => ["guess", "check", "undo"])),
    scripted(0.15, 0.5, () => ["hint", "example", "hint", "read", "copy"]),
    scripted(0.1, 0.6, (random) => ["search", ...times(whole(random, 2, 4), () => ["result", "back"]), "copy"]),
  ],
  "short routines, or none": [["table", "sort", "sum"], ["graph", "trace", "ruler"], []].map(
    (script): Way => ({
      share: 1,
      actions: (random) => [
        "view",
        ...script.filter(() => random() > 0.07),
        ...(random() < 0.3 ? ["note"] : []),
        "check",
      ],
    }),
  ),
  "favourite actions": [favouring([0, 1, 2]), favouring([3, 4, 5]), favouring([6, 7, 8])],
  order: [
    scripted(0.4, 0.8, (random) => times(whole(random, 3, 5), () => ["predict", "run", "record"])),
    scripted(0.3, 0.5, (random) => times(whole(random, 3, 5), () => ["record", "run", "predict"])),
    scripted(0.3, 0.3, (random) =>
      ["predict", "run", "record"].flatMap((step) => times(whole(random, 3, 5), () => step)),
    ),
  ],
  chains: [1, 2, 3].map(
    (seed): Way => ({ share: 1, actions: (random) => walk(random, chain(seed, 6, 0.5), whole(random, 12, 30)) }),
  ),
  timing: [
    { ...scripted(0.5, 0.8, () => ["table", "sort", "row", "check"]), reading: 25 },
    scripted(0.5, 0.4, () => ["table", "sort", "row", "check"]),
  ],
  "one tool each": [
    scripted(0.4, 0.8, (random) => times(whole(random, 4, 9), () => "tool:calculator")),
    scripted(0.3, 0.5, (random) => times(whole(random, 3, 6), () => "tool:hint")),
    scripted(0.3, 0.3, () => []),
  ],
  "habits and repeated clicks": [names(4), ["table", "sort", "row", "page1"], ["graph", "trace", "ruler", "page2"]].map(
    (own): Way => ({
      share: 1,
      actions: (random) => {
        const weights = habit(random, own.length, 3);
        const runs = times(2 + length(random, 5, 0.6), () => own[weighted(random, weights)]);
        return sloppy(random, runs).flatMap((action) => times(1 + length(random, 0.4, 1), () => action));
      },
    }),
  ),
  "scripts with long runs": [
    ["read", "table", "sort", "sum"],
    ["read", "graph", "trace", "ruler"],
    ["hint", "example", "copy"],
  ].map(
    (script): Way => ({
      share: 1,
      actions: (random) => sloppy(random, script).flatMap((action) => times(1 + length(random, 1.2, 1), () => action)),
    }),
  ),
  "a small group": [
    scripted(0.92, 0.6, (random) => times(length(random, 6, 0.5), () => pick(random, names(4)))),
    scripted(0.08, 0.9, () => ["source", "inspect", "console", "copy"]),
  ],
  controls: [
    {
      share: 0.5,
      passRate: 0.85,
      actions: (random) =>
        shuffler(random)(range(4)).flatMap((control) =>
          times(
            whole(random, 1, 3),
            () =>
              `run:${range(4)
                .map((own) => (own === control ? setting(random) : 0))
                .join(":")}`,
          ),
        ),
    },
    {
      share: 0.5,
      passRate: 0.2,
      actions: (random) =>
        times(
          whole(random, 3, 10),
          () =>
            `run:${range(4)
              .map(() => (random() < 0.7 ? setting(random) : 0))
              .join(":")}`,
        ),
    },
  ],
} satisfies Record<string, Way[]>;

const everyone = (actions: Way["actions"]): Way[] => [{ share: 1, actions }];

export const STRUCTURELESS = {
  "random actions": everyone((random) => times(whole(random, 3, 20), () => pick(random, names(8)))),
  "random actions, lengths from 0 to 100": everyone((random) =>
    times(
      length(random, 8, 1.1),
      () =>
        `page${
          weighted(
            random,
            range(25).map((rank) => 1 / (rank + 1)),
          ) + 1
        }`,
    ),
  ),
  "two actions, short logs": everyone((random) => times(whole(random, 0, 4), () => pick(random, names(2)))),
  "one chain": everyone((random) => walk(random, chain(7, 8, 1), 1 + length(random, 10, 0.7))),
  "one sparse chain": everyone((random) => walk(random, chain(8, 8, 0.3), 1 + length(random, 10, 0.7))),
  "repeated clicks": everyone((random) =>
    times(whole(random, 1, 6), () => new Array(1 + length(random, 1, 0.8)).fill(pick(random, names(6)))),
  ),
  "independent optional steps": everyone((random) => names(7).filter((_, place) => random() < 0.15 + 0.1 * place)),
  "one loop, any number of times": everyone((random) => [
    "read",
    ...times(1 + length(random, 3, 0.8), () => ["set", "run", "record"]),
    "check",
  ]),
  "one script, left at any point": everyone((random) => names(whole(random, 0, 12))),
  "one sloppy script": everyone((random) => sloppy(random, names(6))),
  "three steps in any order": everyone((random) =>
    shuffler(random)(names(3)).flatMap((step) => times(whole(random, 1, 2), () => step)),
  ),
  "a habit each": everyone((random) => {
    const weights = habit(random, 6, 1.5);
    return times(whole(random, 8, 30), () => `page${weighted(random, weights) + 1}`);
  }),
  "answers only": everyone((random) => times(length(random, 0.6, 0.8), () => `choose:${pick(random, [..."ABCD"])}`)),
} satisfies Record<string, Way[]>;

export interface Cohort {
  attempts: LabelledAttempt[];
  /** Each student's way, by its place in the list. */
  truth: number[];
}

/** A is the right answer, and B is the commonest wrong one. */
export function cohortOf(ways: readonly Way[], students: number, seed: number, answer = "choose"): Cohort {
  const shares = ways.map(({ share }) => share);
  const drawn = range(students).map((student) => {
    const random = seededRandom(seed, student);
    const way = weighted(random, shares);
    const { passRate = 0.5, reading = 1, slowness = 1, actions } = ways[way];
    const passed = random() < passRate;
    const pace = slowness * randomLogNormal.source(random)(1, 0.35)();
    const pause = randomLogNormal.source(random)(0, 0.5);
    const events: ActionEvent[] = [{ item: "Q1", action: "enter", time: 0 }];
    let time = 0;
    for (const action of [...actions(random), `${answer}:${passed ? "A" : pick(random, [..."BBBBBBBBCC"])}`, "leave"]) {
      time += pace * pause() * (time === 0 ? reading : 1);
      events.push({ item: "Q1", action, time });
    }
    return { way, attempt: { student: `S${student}`, events, marks: { Q1: Number(passed) } } };
  });
  return { attempts: drawn.map(({ attempt }) => attempt), truth: drawn.map(({ way }) => way) };
}

export interface Found {
  model: StrategiesModel;
  /** For the attempt's first log. */
  classify(attempt: LabelledAttempt): StrategyEstimate | undefined;
}

/** Finds strategies with none of the rest of training. */
export function strategiesOf(attempts: readonly LabelledAttempt[], earlier?: StrategiesModel): Found {
  const index = fitLayout(attempts);
  const attemptFeatures = attempts.map((attempt) => ({ logs: splitByItem(index, attempt) }));
  const anchor = { manifest: { strategies: earlier } };
  const model = fitStrategies({ index, attempts, attemptFeatures, items: marksMatrix(attempts).items, anchor });
  const classifiers = model.items.map((own, item) => logClassifier(index, item, own));
  return {
    model,
    classify(attempt) {
      const [log] = splitByItem(index, attempt);
      return classifiers[log.item]?.(log, isFinishedLog(attempt, model.items[log.item].item, log));
    },
  };
}

/** Hubert and Arabie (1985): 1 for the same groups, and 0 for chance. */
export function adjustedRandIndex(a: readonly unknown[], b: readonly unknown[]): number {
  const pairsWithin = (key: (place: number) => unknown): number =>
    sum(
      rollups(range(a.length), (own) => (own.length * (own.length - 1)) / 2, key),
      ([, count]) => count,
    );
  const inA = pairsWithin((place) => a[place]);
  const inB = pairsWithin((place) => b[place]);
  const expected = (inA * inB) / pairsWithin(() => 0);
  return (pairsWithin((place) => `${a[place]} ${b[place]}`) - expected) / ((inA + inB) / 2 - expected);
}
