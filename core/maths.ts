export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

/** ln(1 + seconds). `Math.log1p` takes three times as long, for digits that matter only far below a millisecond. */
export const logSeconds = (seconds: number): number => Math.log(1 + seconds);

/** A 90% interval is the mean ± this many standard errors. */
export const Z_90 = 1.6448536269514722;
/** And a 95% interval. */
export const Z_95 = 1.959963984540054;

/** Turns `count` logits from `start` into probabilities, in place. Returns ln Σ exp(logit). */
export function softmaxInPlace(
  values: Float32Array | Float64Array | number[],
  start = 0,
  count: number = values.length,
): number {
  const end = start + count;
  let largest = Number.NEGATIVE_INFINITY;
  for (let i = start; i < end; i++) if (values[i] > largest) largest = values[i];
  let total = 0;
  for (let i = start; i < end; i++) {
    const below = values[i] - largest;
    values[i] = below === 0 ? 1 : Math.exp(below);
    total += values[i];
  }
  for (let i = start; i < end; i++) values[i] /= total;
  return largest + Math.log(total);
}

/** Up to this length, insertion is several times as quick as any of the language's own sorts. */
const SHORT_LIST = 64;

/** Sorts in place, the smallest first. None may be NaN. */
export function sortedNumbers(values: number[]): number[] {
  if (values.length > SHORT_LIST) return values.sort((a, b) => a - b);
  for (let next = 1; next < values.length; next++) {
    const value = values[next];
    let at = next;
    for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
    values[at] = value;
  }
  return values;
}
