/** What an archetype is called. The parts are apart from the English, so that a screen can translate them and use items' titles. */
import { sum } from "d3-array";
import { formatList, percent, questionLabel } from "../text.ts";
import type { Archetype } from "./model.ts";

export type ArchetypeShape = Pick<Archetype, "share" | "passRate" | "strengths" | "weaknesses">;

export interface ArchetypeTraits {
  /** Which fifth of the cohort its middle student is in, from 0 for the lowest marks. */
  level: number;
  passRate: number;
  /** Topics and questions. */
  stronger: string[];
  weaker: string[];
}

type Item = { id: string; topic?: string };

const LEVEL_NAMES = ["Lowest marks", "Lower marks", "Middle marks", "Higher marks", "Highest marks"];
const NAMES_IN_A_LABEL = 4;

export function traitsOf(own: ArchetypeShape, all: readonly ArchetypeShape[], items: readonly Item[]): ArchetypeTraits {
  const { passRate, strengths, weaknesses } = own;
  const standing = sum(all, (other) => (other.share * (1 + Math.sign(passRate - other.passRate))) / 2);
  const level = Math.min(LEVEL_NAMES.length - 1, Math.floor(standing * LEVEL_NAMES.length));
  return { level, passRate, stronger: namesOf(strengths, items), weaker: namesOf(weaknesses, items) };
}

/** A topic stands for its items where they are at least half of it. */
function namesOf(ids: string[], items: readonly Item[]): string[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const chosen = ids.flatMap((id) => byId.get(id) ?? []);
  const inTopic = (list: readonly Item[], name: string): number => list.filter(({ topic }) => topic === name).length;
  const names = chosen.map(({ id, topic }) =>
    topic && 2 * inTopic(chosen, topic) >= inTopic(items, topic) ? topic : questionLabel(id),
  );
  return [...new Set(names)];
}

export function archetypeLabel({ level, passRate, stronger, weaker }: ArchetypeTraits): string {
  return [
    `${LEVEL_NAMES[level]} (passes ${percent(passRate)} of questions)`,
    ...(stronger.length > 0 ? [`stronger on ${formatList(stronger, NAMES_IN_A_LABEL)}`] : []),
    ...(weaker.length > 0 ? [`weaker on ${formatList(weaker, NAMES_IN_A_LABEL)}`] : []),
  ].join("; ");
}
