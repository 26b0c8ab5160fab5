/** Limited-memory BFGS with a backtracking line search (Nocedal and Wright, algorithm 7.4). */

/** Returns the value at `point` and adds the gradient into `gradient`, which arrives zeroed. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

export interface MinimiseOptions {
  maxIterations?: number;
  /** Stop when a step lowers the value by less than this share of it. */
  tolerance?: number;
}

interface Correction {
  step: Float64Array;
  gradientChange: Float64Array;
  curvature: number;
}

const MEMORY = 8;
const SUFFICIENT_DECREASE = 1e-4;
const MAX_HALVINGS = 30;

export function minimise(
  objective: Objective,
  start: Float64Array,
  { maxIterations = 200, tolerance = 1e-7 }: MinimiseOptions = {},
): Float64Array {
  const at = (point: Float64Array): { point: Float64Array; value: number; gradient: Float64Array } => {
    const gradient = new Float64Array(point.length);
    return { point, value: objective(point, gradient), gradient };
  };
  const corrections: Correction[] = [];
  let current = at(start.slice());
  for (let iteration = 0; iteration < maxIterations; iteration++) {
    const direction = newtonDirection(current.gradient, corrections);
    const slope = dot(direction, current.gradient);
    if (!(slope > 0)) break;
    let next: typeof current | undefined;
    for (let halvings = 0, length = 1; !next && halvings < MAX_HALVINGS; halvings++, length /= 2) {
      const trial = at(addScaled(current.point.slice(), -length, direction));
      if (trial.value <= current.value - SUFFICIENT_DECREASE * length * slope) next = trial;
    }
    if (!next) break;
    const step = addScaled(next.point.slice(), -1, current.point);
    const gradientChange = addScaled(next.gradient.slice(), -1, current.gradient);
    const curvature = dot(step, gradientChange);
    if (curvature > 0 && corrections.push({ step, gradientChange, curvature }) > MEMORY) corrections.shift();
    const settled = iteration > 1 && current.value - next.value <= tolerance * Math.abs(next.value);
    current = next;
    if (settled) break;
  }
  return current.point;
}

/** The inverse Hessian times the gradient, by the two-loop recursion. */
function newtonDirection(gradient: Float64Array, corrections: Correction[]): Float64Array {
  const direction = gradient.slice();
  const shares = new Float64Array(corrections.length);
  for (let k = corrections.length - 1; k >= 0; k--) {
    shares[k] = dot(corrections[k].step, direction) / corrections[k].curvature;
    addScaled(direction, -shares[k], corrections[k].gradientChange);
  }
  const last = corrections.at(-1);
  const scale = last
    ? last.curvature / dot(last.gradientChange, last.gradientChange)
    : 1 / Math.max(1, Math.sqrt(dot(gradient, gradient)));
  for (let i = 0; i < direction.length; i++) direction[i] *= scale;
  corrections.forEach(({ step, gradientChange, curvature }, k) => {
    addScaled(direction, shares[k] - dot(gradientChange, direction) / curvature, step);
  });
  return direction;
}

function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

function addScaled(into: Float64Array, scale: number, addend: Float64Array): Float64Array {
  for (let i = 0; i < into.length; i++) into[i] += scale * addend[i];
  return into;
}
