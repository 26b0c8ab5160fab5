/** Which of a bank's items a student is given. Each rule gives the next item from the responses so far. */
import { greatest, shuffler } from "d3-array";
import { InputError } from "../../core/errors.ts";
import { sigmoid } from "../../core/maths.ts";
import type { Random } from "../../core/random.ts";
import type { SimulatedItem } from "./items.ts";
import type { ItemResponse } from "./sitting.ts";

export interface FormPlan {
  /** The items that can be given. */
  pool: SimulatedItem[];
  /** How many of them each student is given. */
  length: number;
  /** Whether each student has a draw of their own from the pool. */
  drawn: boolean;
}

export type NextItem = (responses: readonly ItemResponse[]) => SimulatedItem;

/** An adaptive form takes the best of this many items drawn at random, which spreads exposure over the bank. */
const CANDIDATES = 12;

export function formPlan(items: SimulatedItem[], form: number | string[] | undefined): FormPlan {
  const live = items.filter(({ retired }) => !retired);
  if (typeof form === "number") {
    if (Number.isInteger(form) && form >= 1 && form <= live.length) return { pool: live, length: form, drawn: true };
    throw new InputError(`A form has from 1 to ${live.length} items: as many as the bank has in use.`);
  }
  const byId = new Map(items.map((item) => [item.id, item]));
  const listed = [...new Set(form)].map((id) => itemNamed(byId, id)).filter(({ retired }) => !retired);
  const pool = form ? listed : live;
  if (pool.length === 0) throw new InputError("A form needs an item that is not retired.");
  return { pool, length: pool.length, drawn: false };
}

export function itemNamed(items: ReadonlyMap<string, SimulatedItem>, id: string): SimulatedItem {
  const item = items.get(id);
  if (!item) throw new InputError(`The simulated bank has no item ${id}.`);
  return item;
}

/** A form that is settled before the student starts. */
export function drawForm({ pool, length, drawn }: FormPlan, shuffled: boolean, random: Random): SimulatedItem[] {
  if (drawn) return drawItems(pool, length, new Set(), random);
  return shuffled ? shuffler(random)([...pool]) : pool;
}

/** Serves the most informative candidate at a running estimate that rests on the marks alone, as a platform's would. */
export function adaptiveForm({ pool }: FormPlan, random: Random): NextItem {
  return (responses) => {
    let ability = 0;
    let precision = 1;
    for (const { item, mark } of responses) {
      const { slope, chance, information } = asTwoParameterItem(item, ability);
      precision += information;
      ability += (slope * (mark / item.maximum - chance)) / precision;
    }
    const given = new Set(responses.map(({ item }) => item));
    const candidates = drawItems(pool, Math.min(CANDIDATES, pool.length - given.size), given, random);
    return greatest(candidates, (item) => asTwoParameterItem(item, ability).information) ?? candidates[0];
  };
}

function asTwoParameterItem(item: SimulatedItem, ability: number): Record<"slope" | "chance" | "information", number> {
  const slope = item.discrimination * Math.sqrt(item.steps.length);
  const chance = sigmoid(slope * (ability - item.difficulty));
  return { slope, chance, information: slope * slope * chance * (1 - chance) };
}

/** By rejection, so that the work follows the form's length and not the bank's. */
function drawItems(pool: SimulatedItem[], count: number, taken: Set<SimulatedItem>, random: Random): SimulatedItem[] {
  const drawn = new Set<SimulatedItem>();
  while (drawn.size < count) {
    const item = pool[Math.floor(random() * pool.length)];
    if (!taken.has(item)) drawn.add(item);
  }
  return [...drawn];
}
