/**
 * The product over a student's items of Σ over score values k of weight[k] · P(k | θ) · exp(term[k](θ)), on the grid.
 *
 * A term is z · (linear − quadratic · z / 2), less its value at z = 0. On an even grid, exp(term) changes from one node to
 * the next by a factor that itself changes by a constant factor, so an item takes a few exponentials and not one a node.
 */
import type { ItemCurves } from "../marks/curves.ts";

/** ln p(what the log shows | k, θ) for each score value k of one item. */
export interface ProcessTerms {
  linear: Float64Array;
  quadratic: Float64Array;
  /** ln P(option | no marks, z), which is added to the term of score 0, and its power. */
  option: Float64Array | undefined;
  optionPower: number;
  /** Whether a higher mark is a sign of higher ability. */
  isOrdered: boolean;
}

/** Whatever the log shows, a higher mark keeps this share of what it says of theta on its own. */
const MARK_SHARE_KEPT = 0.3;
/** A product is moved into the logarithm once it is this far from 1, so that it can neither underflow nor overflow. */
const FAR = 1e100;

/** Holds one student's product at a time. */
export class ItemProduct {
  readonly #items: readonly ItemCurves[];
  readonly #spacing: number;
  readonly #product: Float64Array;
  readonly #logarithm: Float64Array;
  readonly #sum: Float64Array;
  /** The factor by which exp(term) changes on the way out to each node, for the score value last added. */
  readonly #factors: Float64Array;
  /** By item and score value. Made when first needed: a student meets few of a bank's items. */
  readonly #limits: Float64Array[][] = [];

  /** `zs` is even, and its middle node is 0. */
  constructor(items: readonly ItemCurves[], zs: Float64Array) {
    this.#items = items;
    this.#spacing = zs[1] - zs[0];
    this.#product = new Float64Array(zs.length).fill(1);
    this.#logarithm = new Float64Array(zs.length);
    this.#sum = new Float64Array(zs.length);
    this.#factors = new Float64Array(zs.length);
  }

  /** Terms are read up to the highest score value whose weight is above 0. */
  multiply(item: number, weights: ArrayLike<number>, terms?: ProcessTerms): void {
    const sum = this.#sum;
    let highest = weights.length - 1;
    while (highest > 0 && !(weights[highest] > 0)) highest--;
    for (let k = 0; k <= highest; k++) {
      if (terms) this.#addWithTerm(item, k, weights[k], terms);
      else if (weights[k] > 0) {
        const weight = weights[k];
        const chances = this.#items[item].probabilities[k];
        for (let node = 0; node < sum.length; node++) sum[node] += weight * chances[node];
      }
    }
    const product = this.#product;
    for (let node = 0; node < sum.length; node++) {
      const next = product[node] * sum[node];
      sum[node] = 0;
      if (next < FAR && next > 1 / FAR) product[node] = next;
      else {
        this.#logarithm[node] += Math.log(next);
        product[node] = 1;
      }
    }
  }

  /** Adds ln of the product to `total`, and starts afresh. */
  moveInto(total: Float64Array): void {
    for (let node = 0; node < total.length; node++) {
      total[node] += this.#logarithm[node] + Math.log(this.#product[node]);
      this.#logarithm[node] = 0;
      this.#product[node] = 1;
    }
  }

  /** Works outwards from the middle node, to the right and the left at once. */
  #addWithTerm(item: number, k: number, weight: number, terms: ProcessTerms): void {
    const sum = this.#sum;
    const factors = this.#factors;
    const chances = this.#items[item].probabilities[k];
    const limits = k > 0 && terms.isOrdered ? this.#limitsOf(item)[k] : undefined;
    const option = k === 0 ? terms.option : undefined;
    const tilt = Math.exp(terms.linear[k] * this.#spacing);
    const bend = Math.exp((-terms.quadratic[k] * this.#spacing * this.#spacing) / 2);
    const middle = sum.length >> 1;
    let freeRight = bend * tilt;
    let freeLeft = bend / tilt;
    let onRight = 1;
    let onLeft = 1;
    sum[middle] += weight * chances[middle];
    for (let right = middle + 1, left = middle - 1; left >= 0; right++, left--) {
      let toRight = freeRight;
      let toLeft = freeLeft;
      if (limits !== undefined) {
        const least = factors[right] * limits[right];
        const most = factors[left] * limits[left];
        if (toRight < least) toRight = least;
        if (toLeft > most) toLeft = most;
      } else if (option !== undefined) {
        toRight *= Math.exp(terms.optionPower * (option[right] - option[right - 1]));
        toLeft *= Math.exp(terms.optionPower * (option[left] - option[left + 1]));
      }
      factors[right] = toRight;
      factors[left] = toLeft;
      onRight *= toRight;
      onLeft *= toLeft;
      sum[right] += weight * onRight * chances[right];
      sum[left] += weight * onLeft * chances[left];
      freeRight *= bend * bend;
      freeLeft *= bend * bend;
    }
  }

  /**
   * The likelihood ratio of a score value to the one below must rise with θ, so that a higher mark cannot lower the estimate.
   * The log may undo only part of the marks' own rise, so each factor is held to that of the score below times its limit.
   */
  #limitsOf(item: number): Float64Array[] {
    this.#limits[item] ??= this.#items[item].logProbabilities.map((own, k, all) => {
      const logOdds = own.map((logChance, node) => logChance - all[Math.max(0, k - 1)][node]);
      const inner = (node: number): number => node + Math.sign((own.length >> 1) - node);
      return logOdds.map((odds, node) => Math.exp(-(1 - MARK_SHARE_KEPT) * (odds - logOdds[inner(node)])));
    });
    return this.#limits[item];
  }
}
