import { randomNormal } from "d3-random";
import { InputError } from "../../core/errors.ts";
import type { Random } from "../../core/random.ts";
import type { ItemEdit } from "./edits.ts";

export type SimulatedTool = "calculator" | "scratchwork" | "highlight" | "hint" | "eliminate";

/**
 * How an item is answered. `typed` is a short answer and `extended` a line of working, each of `length` characters
 * when right. A `drag` item's key gives the right slot for each piece.
 */
export type AnswerSpec =
  | { kind: "choice"; choices: string[]; key: string }
  | { kind: "typed" | "extended"; length: number }
  | { kind: "drag"; key: Record<string, string> };

export type ItemSpec = AnswerSpec & {
  id: string;
  topic: string;
  /** Whole marks. A `choice` item scores this or nothing. */
  maximum: number;
  /** On the scale of ability: mean 0, SD 1. */
  difficulty: number;
  discrimination?: number;
  /** The median time that an average student spends. */
  seconds?: number;
  /** What the player offers on this item. None by default. */
  tools?: SimulatedTool[];
  /** Shared by items that are variants of one question. */
  family?: string;
};

/** What edits have left on an item. */
interface EditedState extends Pick<ItemEdit, "renamed" | "unlogged" | "leaked" | "version" | "retired"> {
  /** The option that earns the mark, where that is no longer `key`, which those who can do the item choose. */
  markedKey?: string;
}

export type SimulatedItem = ItemSpec &
  EditedState &
  Required<Pick<ItemSpec, "discrimination" | "seconds" | "tools">> & {
    /** `maximum` under the name that `train` reads, so that these items can be handed to it as they are. */
    max: number;
    scoreValues: number[];
    /** The partial credit model's difficulty of each step from one score value to the next. */
    steps: number[];
  };

export const MAX_ITEMS = 100_000;
const MAX_MARK = 20;
const TOPICS = ["Number", "Algebra", "Geometry", "Statistics"];
const CHOICES = ["A", "B", "C", "D"];
const SECONDS: Record<AnswerSpec["kind"], number> = { choice: 40, typed: 55, drag: 60, extended: 100 };

/** A paper that gets harder towards its end. Five formats against four topics, so that every topic has every format. */
export function generateItems(count: number, random: Random): ItemSpec[] {
  const normal = randomNormal.source(random)();
  return Array.from({ length: count }, (_, index) => {
    const keyOffset = Math.floor(random() * 12);
    const slot = (piece: number): string => String(((piece + keyOffset) % 3) + 1);
    const formats: (AnswerSpec & { maximum: number })[] = [
      { kind: "typed", maximum: 1, length: 2 },
      { kind: "choice", maximum: 1, choices: CHOICES, key: CHOICES[keyOffset % 4] },
      { kind: "typed", maximum: 2, length: 3 },
      { kind: "drag", maximum: 2, key: { a: slot(0), b: slot(1), c: slot(2) } },
      { kind: "extended", maximum: 3, length: 6 },
    ];
    const format = formats[index % formats.length];
    return {
      id: `Q${index + 1}`,
      ...format,
      topic: TOPICS[index % TOPICS.length],
      difficulty: 1.8 * ((index + 0.5) / count - 0.5) + 0.45 * normal(),
      discrimination: (1.35 * Math.exp(0.2 * normal())) / Math.sqrt(format.maximum),
      seconds: Math.round(SECONDS[format.kind] * Math.exp(0.2 * normal())),
      tools: ["scratchwork", "highlight", "hint", "eliminate", ...(index % 3 === 2 ? ["calculator" as const] : [])],
    };
  });
}

/** Variants of a question share its format, topic and key, and differ a little in difficulty, discrimination and time. */
export function generateFamilies(count: number, familySize: number, random: Random): ItemSpec[] {
  const questions = generateItems(Math.ceil(count / familySize), random).map(withItemDefaults);
  const normal = randomNormal.source(random)();
  return Array.from({ length: count }, (_, index) => {
    const family = Math.floor(index / familySize);
    const question = questions[family];
    return {
      ...question,
      id: `Q${index + 1}`,
      family: `F${family + 1}`,
      difficulty: question.difficulty + 0.25 * normal(),
      discrimination: question.discrimination * Math.exp(0.08 * normal()),
      seconds: Math.round(question.seconds * Math.exp(0.08 * normal())),
    };
  });
}

export function withItemDefaults(spec: ItemSpec): SimulatedItem {
  const reason = invalidReason(spec);
  if (reason) throw new InputError(`Item ${spec.id}: ${reason}.`);
  const { kind, maximum, difficulty } = spec;
  const scoreValues = kind === "choice" ? [0, maximum] : Array.from({ length: maximum + 1 }, (_, mark) => mark);
  const stepCount = scoreValues.length - 1;
  return {
    ...spec,
    discrimination: spec.discrimination ?? 1.5 / Math.sqrt(stepCount),
    seconds: spec.seconds ?? SECONDS[kind],
    tools: spec.tools ?? [],
    max: maximum,
    scoreValues,
    steps: scoreValues.slice(1).map((_, step) => difficulty + 1.2 * ((step + 0.5) / stepCount - 0.5)),
  };
}

function invalidReason(spec: ItemSpec): string | undefined {
  if (!Object.hasOwn(SECONDS, spec.kind)) return `its kind must be one of ${Object.keys(SECONDS).join(", ")}`;
  if (!Number.isInteger(spec.maximum) || spec.maximum < 1 || spec.maximum > MAX_MARK) {
    return `its maximum must be a whole number from 1 to ${MAX_MARK}`;
  }
  if (!Number.isFinite(spec.difficulty)) return "its difficulty must be a number";
  if (spec.kind === "choice") {
    const usable = new Set(spec.choices).size >= 2 && spec.choices.includes(spec.key);
    return usable ? undefined : "it needs two or more choices, and its key must be one of them";
  }
  if (spec.kind === "drag") return Object.keys(spec.key).length >= 2 ? undefined : "it needs two or more pieces";
  return spec.length >= 1 ? undefined : "its answer needs a length of 1 or more";
}
