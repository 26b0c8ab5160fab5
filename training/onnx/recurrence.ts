/**
 * A differentiable loop over steps: one `Scan` forwards, and one in the other direction for its gradients. The second
 * is derived from the step's own tape. Whatever it reads of the forward step is kept as a further output of the first,
 * and the weights' gradients are carried as its states, so that each step's work stays in the processor's cache.
 */
import { Graph, type Value } from "./graph.ts";
import { zerosLike } from "./operations.ts";
import { Tape } from "./tape.ts";

export interface Recurrence {
  /** Tensors whose first axis is the step. */
  sequences: readonly Value[];
  /** Zeros, one for each state. */
  initial: readonly Value[];
  /** Every trained value that `step` reads from outside. */
  weights: readonly Value[];
  reversed: boolean;
  step(tape: Tape, inputs: Value[], states: Value[]): { output: Value; states: Value[] };
}

export interface Recurred {
  /** The output of every step, in the order of the sequences whichever way the loop runs. */
  outputs: Value;
  /** The states after the loop's last step. */
  finals: Value[];
}

/** A `Scan` as it is being written: first its states, then its sequences, then `close`, then what it stacks. */
class Loop {
  readonly body: Graph;
  readonly #outer: Graph;
  readonly #direction: number;
  readonly #inputs: Value[] = [];
  readonly #outputs: Value[] = [];
  readonly #inputDirections: number[] = [];
  readonly #outputDirections: number[] = [];
  readonly #given = new Set<Value>();
  /** A value of the body, and the sequence that holds it for all steps. */
  readonly #sequenceOf = new Map<Value, Value>();
  readonly #sliceOf = new Map<Value, Value>();

  constructor(outer: Graph, reversed: boolean) {
    this.#outer = outer;
    this.#direction = Number(reversed);
    this.body = new Graph(outer);
  }

  state(initial: Value): Value {
    this.#inputs.push(initial);
    return this.body.input(this.body.freshName(), "float");
  }

  /** A step's slice of a sequence. */
  slice(sequence: Value): Value {
    return remember(this.#sliceOf, sequence, () => {
      const slice = this.state(sequence);
      this.#inputDirections.push(this.#direction);
      this.#sequenceOf.set(slice, sequence);
      return slice;
    });
  }

  /** Writes the node, and gives the final states. */
  close(nextStates: readonly Value[]): Value[] {
    const attributes = {
      body: this.body,
      num_scan_inputs: this.#inputDirections.length,
      scan_input_directions: this.#inputDirections,
      scan_output_directions: this.#outputDirections,
    };
    this.#outer.nodes.push({ op: "Scan", inputs: this.#inputs, outputs: this.#outputs, attributes });
    return nextStates.map((state) => this.#give(state));
  }

  /** A value of the body, for all steps. */
  stack(value: Value): Value {
    return remember(this.#sequenceOf, value, () => {
      this.#outputDirections.push(this.#direction);
      return this.#give(value);
    });
  }

  /** A body's outputs must differ, so one that is given twice is copied. */
  #give(value: Value): Value {
    this.body.output(this.#given.has(value) ? this.body.freshName() : value, value, "float");
    this.#given.add(value);
    const name = this.#outer.freshName();
    this.#outputs.push(name);
    return name;
  }
}

export function recur(tape: Tape, { sequences, initial, weights, reversed, step }: Recurrence): Recurred {
  const { graph } = tape;
  const forward = new Loop(graph, reversed);
  const states = initial.map((zeros) => forward.state(zeros));
  const inputs = sequences.map((sequence) => forward.slice(sequence));
  const watched = sequences.filter((sequence) => tape.watches(sequence));
  const stepTape = new Tape(forward.body, graph);
  for (const value of [...weights, ...states, ...watched.map((sequence) => forward.slice(sequence))])
    stepTape.watch(value);
  const next = step(stepTape, inputs, states);
  const finals = forward.close(next.states);
  const outputs = forward.stack(next.output);

  tape.record([...weights, ...watched], [outputs, ...finals], (back) => {
    const backward = new Loop(graph, !reversed);
    const seeds: [Value, Value][] = next.states.map((state, index) => [
      state,
      backward.state(back.reaches(finals[index]) ? back.gradientOf(finals[index]) : initial[index]),
    ]);
    for (const weight of weights) seeds.push([weight, backward.state(zerosLike(graph, weight))]);
    if (back.reaches(outputs)) seeds.push([next.output, backward.slice(back.gradientOf(outputs))]);
    const saved = (value: Value): Value => backward.slice(forward.stack(value));
    const gradientOf = stepTape.backward(seeds, { graph: backward.body, saved });
    const totals = backward.close([...states, ...weights].map(gradientOf)).slice(states.length);
    for (const [index, weight] of weights.entries()) back.add(weight, () => totals[index]);
    for (const sequence of watched) back.add(sequence, () => backward.stack(gradientOf(forward.slice(sequence))));
  });
  return { outputs, finals };
}

function remember(known: Map<Value, Value>, key: Value, make: () => Value): Value {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
