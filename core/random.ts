import { randomLcg } from "d3-random";

/** A uniform draw from [0, 1). d3-random's distributions and d3-array's `shuffler` take it as their source. */
export type Random = () => number;

/** A repeatable generator. Further numbers name an independent stream of one seed: a fold, a member, a student. */
export function seededRandom(seed: number, ...stream: number[]): Random {
  // Mixed first, because a linear congruential generator's neighbouring seeds start out alike.
  return randomLcg(uniformFrom(seed, ...stream));
}

/** One draw from [0, 1), always the same for the same integers. It is MurmurHash3's finaliser. */
export function uniformFrom(...parts: number[]): number {
  const mixed = parts.reduce((state, part) => {
    let hash = (state ^ part) + 0x9e3779b9;
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    return hash ^ (hash >>> 16);
  }, 0);
  return (mixed >>> 0) / 2 ** 32;
}

/** FNV-1a, as a seed. */
export function hashText(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let k = 0; k < text.length; k++) hash = Math.imul(hash ^ text.charCodeAt(k), 0x01000193);
  return hash;
}
