/**
 * Reverse-mode differentiation. An operation writes its nodes and records a rule; playing the rules backwards writes
 * the nodes of the gradients. Nothing is computed here: ONNX Runtime runs both passes as one graph.
 */
import type { Graph, Value } from "./graph.ts";

/** Where a backward pass is written. That of a loop is another graph than its forward pass. */
export interface BackwardPlace {
  graph: Graph;
  /** A value of the forward pass, as this graph can read it. */
  saved(value: Value): Value;
}

export interface Backward extends BackwardPlace {
  /** Whether the result depends on a value. */
  reaches(value: Value): boolean;
  gradientOf(value: Value): Value;
  /** Adds a term to a value's gradient. The term is written only if the value depends on something watched. */
  add(value: Value, term: () => Value): void;
  /** The same, for an operator that does the adding itself. */
  addInto(value: Value, sum: (soFar: Value | undefined) => Value): void;
}

export class Tape {
  readonly graph: Graph;
  /** The graph outside any loop, where work that is the same at every step belongs. */
  readonly outermost: Graph;
  readonly #watched = new Set<Value>();
  readonly #rules: { outputs: readonly Value[]; rule: (back: Backward) => void }[] = [];

  constructor(graph: Graph, outermost: Graph = graph) {
    this.graph = graph;
    this.outermost = outermost;
  }

  /** Marks a value as one whose gradient is wanted. */
  watch(value: Value): Value {
    this.#watched.add(value);
    return value;
  }

  watches(value: Value): boolean {
    return this.#watched.has(value);
  }

  record(inputs: readonly Value[], outputs: readonly Value[], rule: (back: Backward) => void): void {
    if (!inputs.some((input) => this.watches(input))) return;
    for (const output of outputs) this.watch(output);
    this.#rules.push({ outputs, rule });
  }

  /** From the gradients of the results, writes those of all watched values. Returns the way to look one up. */
  backward(
    seeds: Iterable<readonly [Value, Value]>,
    place: BackwardPlace = { graph: this.graph, saved: (value) => value },
  ): (value: Value) => Value {
    const gradients = new Map<Value, Value>();
    const back: Backward = {
      ...place,
      reaches: (value) => gradients.has(value),
      gradientOf(value) {
        const gradient = gradients.get(value);
        if (gradient === undefined) throw new Error(`The result does not depend on ${value}.`);
        return gradient;
      },
      add: (value, term) => back.addInto(value, (soFar) => (soFar ? place.graph.op("Add", [soFar, term()]) : term())),
      addInto: (value, sum) => {
        if (this.watches(value)) gradients.set(value, sum(gradients.get(value)));
      },
    };
    for (const [value, gradient] of seeds) back.add(value, () => gradient);
    for (const { outputs, rule } of this.#rules.toReversed()) if (outputs.some(back.reaches)) rule(back);
    return back.gradientOf;
  }
}
