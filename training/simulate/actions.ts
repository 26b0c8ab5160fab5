/**
 * What a student does inside a visit, in the SDK's vocabulary. As on a real test, the last option chosen and the last
 * slots filled determine the mark. Typing and tools are only correlated with it.
 */
import { shuffler } from "d3-array";
import type { Random } from "../../core/random.ts";
import type { SimulatedItem, SimulatedTool } from "./items.ts";
import type { StudentTraits } from "./student.ts";

export interface ItemWork {
  item: SimulatedItem;
  student: StudentTraits;
  /** The mark as a share of the maximum. */
  credit: number;
  /** The option that they end on, where it is already drawn. */
  choice?: string;
  random: Random;
}

export function effortfulActions(work: ItemWork): string[] {
  const { item, student, credit, random } = work;
  const uses = (tool: SimulatedTool, chance: number): boolean => item.tools.includes(tool) && random() < chance;
  const methodical = student.strategy === "methodical";
  const actions = random() < (item.kind === "extended" ? 0.8 : 0.35) ? ["scroll"] : [];
  if (uses("highlight", methodical ? 0.4 : 0.1)) actions.push("tool:highlight");
  if (uses("hint", 0.3 - 0.22 * credit)) actions.push("tool:hint");
  for (let line = 0; line < 3; line++) {
    if (uses("scratchwork", (methodical ? 0.4 : 0.12) + 0.25 * credit)) actions.push("tool:scratchwork");
  }
  if (uses("calculator", student.toolHabit + 0.25 * credit)) {
    actions.push("tool:calculator", ...repeat("tool:calculator:key", 4 + 10 * random() * random()));
    if (random() < 0.5) actions.push("tool:calculator");
  }
  if (item.kind === "choice") {
    const eliminates = (choice: string): boolean =>
      uses("eliminate", choice === item.key ? 0.12 * (1 - credit) : methodical ? 0.6 : 0.3);
    actions.push(...item.choices.filter(eliminates).map((choice) => `eliminate:${choice}`));
  }
  if (random() < 0.02) actions.push("hidden", "visible");

  const changeRate = (student.strategy === "trial" ? 0.6 : 0.38) - 0.28 * credit;
  let changes = 0;
  while (changes < 4 && random() < changeRate) changes++;
  return [...actions, ...answerActions(work, changes)];
}

/** Ends on an answer worth `credit`, after so many changes of mind. */
export function answerActions({ item, credit, choice, random }: ItemWork, changes = 0): string[] {
  const tries = Array.from({ length: changes });
  if (item.kind === "choice") {
    const chosen = [choice ?? drawChoice(item, credit, random)];
    for (const _ of tries) chosen.unshift(pickOther(item.choices, chosen[0], random));
    return chosen.map((option) => `choose:${option}`);
  }
  if (item.kind === "drag") {
    const pieces = Object.keys(item.key);
    const wrongMoves = tries.map(() => [pick(pieces, random), pick(Object.values(item.key), random)]);
    const moves = [...wrongMoves, ...placePieces(item.key, credit, random)];
    return moves.flatMap(([piece, slot]) => [`drag:${piece}`, `drop:${piece}:${slot}`]);
  }
  // A wrong answer is more often the wrong length, and weak working is short.
  const slip = random() < 0.55 - 0.35 * credit ? pick([-1, -1, 1], random) : 0;
  const length = item.kind === "extended" ? item.length * (0.4 + 0.4 * credit + 0.6 * random()) : item.length + slip;
  return ["focus", ...repeat("type", length), ...tries.flatMap(() => ["type:delete", "type"])];
}

export function drawChoice(
  { choices, key }: { choices: string[]; key: string },
  credit: number,
  random: Random,
): string {
  return credit === 1 ? key : pickOther(choices, key, random);
}

/** Coming back to an item, a student gives their answer again. */
export function revisedActions(work: ItemWork): string[] {
  const typed = work.item.kind === "typed" || work.item.kind === "extended";
  return typed ? ["focus", "type:delete", "type"] : answerActions(work, 1);
}

/** Every piece with a slot. Those that are wrong take each other's slots, so there are never fewer than two. */
function placePieces(key: Record<string, string>, credit: number, random: Random): string[][] {
  const pieces = Object.keys(key);
  const wrongCount = credit === 1 ? 0 : Math.max(2, Math.round(pieces.length * (1 - credit)));
  const wrong = shuffler(random)([...pieces]).slice(0, wrongCount);
  const order = random() < 0.3 ? shuffler(random)(pieces) : pieces;
  return order.map((piece) => {
    const place = wrong.indexOf(piece);
    return [piece, key[place < 0 ? piece : wrong[(place + 1) % wrongCount]]];
  });
}

function repeat(action: string, times: number): string[] {
  return new Array(Math.max(1, Math.round(times))).fill(action);
}

function pick<T>(options: T[], random: Random): T {
  return options[Math.floor(random() * options.length)];
}

function pickOther(options: string[], taken: string, random: Random): string {
  const others = options.filter((option) => option !== taken);
  return pick(others, random);
}
