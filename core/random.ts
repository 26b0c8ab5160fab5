import { randomLcg } from "d3-random";

/** A uniform draw from [0, 1). d3-random's distributions and d3-array's `shuffler` take it as their source. */
export type Random = () => number;

/** A repeatable generator. Further numbers name an independent stream of one seed: a fold, a member, a student. */
export function seededRandom(seed: number, ...stream: number[]): Random {
  // MurmurHash3's finaliser, because a linear congruential generator's neighbouring seeds start out alike.
  const mixed = [seed, ...stream].reduce((state, part) => {
    let hash = (state ^ part) + 0x9e3779b9;
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    return hash ^ (hash >>> 16);
  }, 0);
  return randomLcg((mixed >>> 0) / 2 ** 32);
}
