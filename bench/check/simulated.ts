/** Simulated tests, whose classes differ by topic and whose students guess and run out of time, as the model's do not. */
import { range, shuffler } from "d3-array";
import { firstMinutes } from "../../core/attempt.ts";
import { seededRandom } from "../../core/random.ts";
import type { ItemEdit } from "../../training/simulate/edits.ts";
import type { SimulatedItem } from "../../training/simulate/items.ts";
import { type SimulateOptions, simulate, simulateTest } from "../../training/simulate/simulate.ts";
import { measure, type Settings, type Sitting, trainedScorer, withoutMarks } from "./rates.ts";

interface Design {
  test: SimulateOptions;
  /** Students in training, and in a sitting: about 300 and 150 for each item. */
  students: [number, number];
  models: number;
  marksOnly?: true;
}

export const DESIGNS: Record<string, Design> = {
  fixed: { test: { items: 12 }, students: [300, 150], models: 5 },
  marks: { test: { items: 12 }, students: [300, 150], models: 40, marksOnly: true },
  random: { test: { items: 24, form: 12 }, students: [600, 300], models: 2 },
  adaptive: { test: { items: 24, form: 12, adaptive: true }, students: [600, 300], models: 2 },
};

interface Case {
  cohort?: SimulateOptions;
  edit?: ItemEdit;
  /** How many items it befalls: 1 by default. */
  count?: number;
  suits?(item: SimulatedItem): boolean;
  /** How many times the usual number of students. */
  scale?: number;
  /** The share of the students who came before the edit. */
  before?: number;
  repeated?: true;
  needsLogs?: true;
  unmarked?: true;
  /** The share of the time allowed after which the logs are cut. */
  cut?: number;
  target?: string;
}

const isChoice = ({ kind }: SimulatedItem): boolean => kind === "choice";
const QUIET = "at most 5%";
const NAMED = "at least 95%";
const reordered: Case = { edit: { reordered: true }, suits: isChoice, needsLogs: true };
const renamed: Case = { edit: { renamed: { choose: "select" } }, suits: isChoice, needsLogs: true };
const CASES: Record<string, Case> = {
  unchanged: { target: QUIET },
  "unchanged, 1 SD stronger": { cohort: { abilityShift: 1 }, target: QUIET },
  "unchanged, 25% slower": { cohort: { timeFactor: 1.25 }, target: QUIET },
  "unchanged, no marks yet, 1 SD stronger": { cohort: { abilityShift: 1 }, unmarked: true, needsLogs: true },
  "unchanged, half-way through the sitting": { cut: 0.5, needsLogs: true },
  "unchanged, 20 times the students": { scale: 20 },
  "unchanged, repeated looks": { scale: 4, repeated: true },
  "re-keyed": { edit: { rekeyed: true }, suits: isChoice, target: NAMED },
  reordered: { ...reordered, target: NAMED },
  "reordered, no marks yet": { ...reordered, unmarked: true },
  renamed: { ...renamed, target: NAMED },
  "renamed, no marks yet": { ...renamed, unmarked: true },
  "tools not exported": {
    edit: { unlogged: ["tool"] },
    suits: ({ tools }) => tools.some((tool) => tool !== "eliminate"),
    needsLogs: true,
  },
  "1 SD harder": { edit: { harder: 1 } },
  leaked: { edit: { leaked: 1 }, target: NAMED },
  "four leaked": { edit: { leaked: 1 }, count: 4, target: NAMED },
  "four leaked, no marks yet": { edit: { leaked: 1 }, count: 4, unmarked: true, needsLogs: true },
  "four leaked to half": { edit: { leaked: 0.5 }, count: 4 },
  "leaked to 30%": { edit: { leaked: 0.3 } },
  "leaked for the last fifth, repeated looks": { edit: { leaked: 1 }, scale: 4, before: 0.8, repeated: true },
};

export async function measureDesign(name: string, settings: Settings): Promise<void> {
  const { test, students, models, marksOnly } = DESIGNS[name];
  const draw = (options: SimulateOptions): ReturnType<typeof simulate> => {
    const cohort = simulate({ ...test, ...options });
    return marksOnly ? { ...cohort, attempts: cohort.attempts.map((one) => ({ ...one, events: [] })) } : cohort;
  };
  const trained = await Array.fromAsync(range(1, Math.min(models, settings.sittings) + 1), async (seed) => {
    const { attempts, items } = draw({ seed, students: students[0] });
    const labelled = attempts.map(({ efficient, inefficiency, ...rest }) => rest);
    return { seed, items, scorer: await trainedScorer(`${name}-${seed}`, labelled, {}, settings) };
  });
  for (const [label, { cohort, edit, count = 1, suits = () => true, scale = 1, before = 0, ...rest }] of Object.entries(
    CASES,
  )) {
    if (marksOnly && rest.needsLogs) continue;
    const sittingOf = (index: number): Sitting => {
      const { seed, items, scorer } = trained[index % trained.length];
      const planted = edit
        ? shuffler(seededRandom(index))(items.filter(suits).map(({ id }) => id)).slice(0, count)
        : [];
      const earlier = Math.round(before * scale * students[1]);
      const firstStudent = 10_000 * (index + 1);
      const edits = edit && [{ ...edit, items: planted }];
      const attempts = [
        ...draw({ seed, ...cohort, firstStudent, students: earlier }).attempts,
        ...draw({
          seed,
          ...cohort,
          edits,
          firstStudent: firstStudent + earlier,
          students: scale * students[1] - earlier,
        }).attempts,
      ];
      const { cut } = rest;
      if (cut)
        return {
          scorer,
          attempts: attempts.map((one) => firstMinutes(one, cut * simulateTest({ ...test, seed }).minutes)),
        };
      return { scorer, attempts: rest.unmarked ? withoutMarks(attempts) : attempts, planted, repeated: rest.repeated };
    };
    const sittings = scale > 1 ? Math.ceil(settings.sittings / 4) : settings.sittings;
    await measure(`simulated, ${name}, ${label}`, sittingOf, { ...settings, sittings }, rest.target);
  }
}
