/** Adaptive tests and growth on simulated banks, through the library: exposure, its cost in precision, and growth recovered. */
import { extent, max, mean, range, rollup } from "d3-array";
import type { AdaptiveRules } from "../core/adaptive/rules.ts";
import type { Attempt } from "../core/attempt.ts";
import type { Bundle } from "../core/bundle.ts";
import type { Estimate } from "../core/estimate.ts";
import { createScorer, type Scorer } from "../core/scorer.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { simulate, simulateTest, type TestOptions } from "../training/simulate/simulate.ts";
import { train } from "../training/train.ts";
import { printRow } from "./table.ts";

const SEEDS = process.argv.includes("--quick") ? [1] : [1, 2, 3];
const ONE_ABILITY = { archetypes: 0, guessers: 0, minutes: Number.POSITIVE_INFINITY };
const STUDENTS = 1000;
const FIRST_UNSEEN = 100_000;
/** Students sit in classes, and the shares of exposure are counted between them. */
const CLASS_SIZE = 25;

const open = async (bundle: Bundle): Promise<Scorer> => createScorer(bundle, await loadOnnxRuntime());
const marksAlone = (attempt: Attempt): Attempt => ({ ...attempt, events: [] });
const span = (values: number[], digits: number): string =>
  (extent(values) as number[]).map((value) => value.toFixed(digits)).join(" to ");

async function sitAdaptively(
  scorer: Scorer,
  world: TestOptions,
  adaptive: AdaptiveRules,
  isCounted: boolean,
): Promise<{ rmse: number; mostExposed: number }> {
  const test = simulateTest(world);
  const served: string[] = [];
  const errors: number[] = [];
  let exposure: Record<string, number> = {};
  while (errors.length < STUDENTS) {
    const sittings = range(errors.length, errors.length + CLASS_SIZE).map((index) => test.sit(FIRST_UNSEEN + index));
    const score = (): Promise<Estimate[]> =>
      scorer.score(
        sittings.map((sitting) => ({ ...marksAlone(sitting.soFar().attempt), items: undefined, adaptive })),
        isCounted ? { exposure } : {},
      );
    let estimates = await score();
    for (; !estimates[0].next?.stop; estimates = await score()) {
      for (const [row, { next }] of estimates.entries()) {
        sittings[row].answer(next?.item as string);
        served.push(next?.item as string);
      }
    }
    errors.push(...estimates.map(({ ability }, row) => (ability?.estimate ?? 0) - sittings[row].soFar().truth.ability));
    exposure = Object.fromEntries(rollup(served, ({ length }) => length / errors.length, String));
  }
  const rmse = Math.sqrt(mean(errors, (error) => error ** 2) as number);
  return { rmse, mostExposed: max(Object.values(exposure)) as number };
}

const CASES = [
  { name: "10 items", length: 10, abilityShift: 0, isCounted: false },
  { name: "20 items", length: 20, abilityShift: 0, isCounted: false },
  { name: "30 items", length: 30, abilityShift: 0, isCounted: false },
  { name: "20 items, a cohort 1 SD stronger, with counts", length: 20, abilityShift: 1, isCounted: true },
];
const results = CASES.map(() => ({ exposures: [] as number[], ratios: [] as number[] }));
for (const seed of SEEDS) {
  const world = { ...ONE_ABILITY, items: 200, seed };
  const { attempts, bank } = simulate({ ...world, form: 30, students: 3000 });
  const scorer = await open(await train(attempts.map(marksAlone), { bank }));
  for (const [place, { length, abilityShift, isCounted }] of CASES.entries()) {
    const rules = { minItems: length, maxItems: length };
    const controlled = await sitAdaptively(scorer, { ...world, abilityShift }, rules, isCounted);
    const free = await sitAdaptively(scorer, { ...world, abilityShift }, { ...rules, maxExposure: 1 }, false);
    results[place].exposures.push(controlled.mostExposed);
    results[place].ratios.push(controlled.rmse / free.rmse);
  }
}
for (const [place, { name }] of CASES.entries()) {
  printRow(`Adaptive, ${name}: largest exposure`, span(results[place].exposures, 3), "", "0.30");
  printRow(`Adaptive, ${name}: RMSE over maximum information's`, span(results[place].ratios, 2), "", "1.15");
}

const growths = { before: [] as number[], after: [] as number[] };
for (const seed of range(1, 1 + 3 * SEEDS.length)) {
  const world = { ...ONE_ABILITY, items: 30, students: 600, seed };
  const form = (from: number): string[] => range(from, from + 20).map((number) => `Q${number}`);
  const autumn = simulate({ ...world, form: form(1) });
  const spring = simulate({ ...world, form: form(11), sitting: 2, abilityShift: 0.7 });
  const sittings = [autumn, spring].map(({ attempts }) => attempts.map(marksAlone));
  const growthBy = async (bundle: Bundle): Promise<number> => {
    const scorer = await open(bundle);
    const [first, second] = [await scorer.score(sittings[0]), await scorer.score(sittings[1])];
    const level = ({ ability }: Estimate): number => ability?.withoutPrior?.estimate ?? Number.NaN;
    return mean(second, (estimate, row) => level(estimate) - level(first[row])) as number;
  };
  const anchor = await train(sittings[0], { bank: autumn.bank });
  growths.before.push(await growthBy(anchor));
  growths.after.push(await growthBy(await train(sittings.flat(), { anchor })));
}
printRow("Growth of 0.7 SD on a half-new form, before retraining", span(growths.before, 2), "", "0.6 to 0.8");
printRow("Growth of 0.7 SD on a half-new form, after retraining", span(growths.after, 2), "", "0.6 to 0.8");
