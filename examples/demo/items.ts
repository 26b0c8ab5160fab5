/** What only the host's server knows of the demo test: the answers, and how simulated students take each item. */
import type { AnswerSpec, ItemSpec, TestOptions } from "workings/training";
import { readNumber } from "../player/number.ts";

export const DEMO_TEST = "demo";
export const DEMO_COHORT = "demo-class";

export type DemoItem = ItemSpec & {
  /** The right answer to a typed item. */
  value?: number;
  working: string;
};

type Answering = Pick<DemoItem, "maximum" | "value"> & AnswerSpec;

const choice = (key: string): Answering => ({ kind: "choice", choices: ["A", "B", "C", "D"], key, maximum: 1 });
const typed = (value: number): Answering => ({ kind: "typed", length: String(value).length, value, maximum: 1 });
const drag = (a: string, b: string, c: string): Answering => ({ kind: "drag", key: { a, b, c }, maximum: 2 });

type ItemRow = [topic: string, Answering, difficulty: number, seconds: number, working: string, tool?: "calculator"];

const ROWS: ItemRow[] = [
  ["Number", choice("B"), -1, 16, "48 ÷ 4 = 12, and 12 × 3 = 36."],
  ["Number", drag("2", "3", "1"), -0.3, 26, "60% = 0.60, then 0.62, then ⅔ = 0.66…"],
  ["Number", typed(68), 0.3, 26, "£80 × 0.85 = £68.", "calculator"],
  ["Number", choice("D"), 1.2, 27, "£54 is 120% of the old price, so that was £54 ÷ 1.2 = £45.", "calculator"],
  ["Algebra", typed(7), -0.7, 19, "3x = 21, so x = 7."],
  ["Algebra", choice("C"), 0.2, 21, "x² − 2x + 3x − 6 = x² + x − 6."],
  [
    "Algebra",
    drag("3", "1", "2"),
    0.9,
    40,
    "With n = 2, 2n + 3 gives 7. With n = 3, 3n + 2 gives 11 and n² + 4 gives 13.",
  ],
  ["Geometry", typed(67), -0.4, 21, "Angles in a triangle add up to 180°, and 180 − 65 − 48 = 67."],
  ["Geometry", choice("A"), 0.6, 22, "½ × (6 + 10) × 5 = 40 cm²."],
  ["Geometry", typed(35), 1.3, 32, "x² = 37² − 12² = 1225, so x = 35 cm.", "calculator"],
];

export const DEMO_ITEMS: DemoItem[] = ROWS.map(([topic, answering, difficulty, seconds, working, tool], index) => ({
  id: `Q${index + 1}`,
  topic,
  ...answering,
  difficulty,
  discrimination: 2 / Math.sqrt(answering.maximum),
  seconds,
  working,
  tools: tool ? [tool] : [],
}));

/** What every attempt in the demo's class is started with. */
export const DEMO_SITTING = { test: DEMO_TEST, cohort: DEMO_COHORT, items: DEMO_ITEMS.map(({ id }) => id) };

/** `fields` are the player's form: `answer`, or the slot of each token. Undefined where a number is wanted and none is given. */
export function markOf(item: DemoItem, fields: Record<string, string>): number | undefined {
  if (item.kind === "drag") {
    const placed = Object.entries(item.key).map(([token, slot]) => fields[token] === slot);
    return placed.every(Boolean) ? item.maximum : Number(placed.includes(true));
  }
  if (item.kind === "choice") return Number(fields.answer === item.key);
  const typedNumber = readNumber(fields.answer ?? "");
  return typedNumber === undefined ? undefined : Number(typedNumber === item.value);
}

/**
 * Visitors work much faster than students in an exam, so speeds are spread wide. Stronger topics would leave the three
 * too little in common for one ability to stand for them all.
 */
export const DEMO_SIMULATION: TestOptions = { items: DEMO_ITEMS, adaptive: true, speedSpread: 0.8, topicStrength: 0.8 };

/** They differ, so that the model has seen none of the students that it is shown scoring. */
export const SEEDS = { training: 1, classmates: 2, samples: 3 };
