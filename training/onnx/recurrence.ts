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

/** The body of a `Scan`, with the outer values that feed it. */
class Loop {
  readonly body: Graph;
  readonly #outer: Graph;
  readonly #initial: Value[] = [];
  readonly #sequences: Value[] = [];

  constructor(outer: Graph) {
    this.#outer = outer;
    this.body = new Graph(outer);
  }

  /** All states are declared before any sequence. */
  state(initial: Value): Value {
    this.#initial.push(initial);
    return this.body.input(this.body.freshName(), "float");
  }

  /** A step's slice of a sequence. */
  slice(sequence: Value): Value {
    this.#sequences.push(sequence);
    return this.body.input(this.body.freshName(), "float");
  }

  /** Writes the node. `stacked` gives, for a value of the body, the name of all its steps laid together. */
  close(nextStates: readonly Value[], stacked: ReadonlyMap<Value, Value>, reversed: boolean): Value[] {
    const given = new Set<Value>();
    for (const value of [...nextStates, ...stacked.keys()]) {
      const isOwn = !given.has(value) && this.body.nodes.some(({ outputs }) => outputs.includes(value));
      this.body.output(isOwn ? value : this.body.freshName(), value, "float");
      given.add(value);
    }
    const finals = nextStates.map(() => this.#outer.freshName());
    this.#outer.nodes.push({
      op: "Scan",
      inputs: [...this.#initial, ...this.#sequences],
      outputs: [...finals, ...stacked.values()],
      attributes: {
        body: this.body,
        num_scan_inputs: this.#sequences.length,
        scan_input_directions: this.#sequences.map(() => Number(reversed)),
        scan_output_directions: [...stacked].map(() => Number(reversed)),
      },
    });
    return finals;
  }
}

/** Returns the output of every step, in the order of the sequences whichever way the loop runs. */
export function recur(tape: Tape, { sequences, initial, weights, reversed, step }: Recurrence): Value {
  const { graph } = tape;
  const forward = new Loop(graph);
  const states = initial.map((zeros) => forward.state(zeros));
  const inputs = sequences.map((sequence) => forward.slice(sequence));
  const trained = weights.filter((weight) => tape.watches(weight));
  const watched = sequences.map((_, index) => index).filter((index) => tape.watches(sequences[index]));
  const stepTape = new Tape(forward.body, graph);
  for (const value of [...trained, ...states, ...watched.map((index) => inputs[index])]) stepTape.watch(value);
  const next = step(stepTape, inputs, states);
  const outputs = graph.freshName();
  const stacked = new Map([[next.output, outputs]]);

  if (trained.length > 0) {
    const backward = new Loop(graph);
    const stateSeeds = next.states.map((state, index) => [state, backward.state(initial[index])] as const);
    const weightSeeds = trained.map((weight) => [weight, backward.state(zerosLike(graph, weight))] as const);
    const outputGradients = graph.freshName();
    const outputSeed = [next.output, backward.slice(outputGradients)] as const;
    const slices = new Map<Value, Value>();
    const saved = (value: Value): Value => {
      const sequence = sequences[inputs.indexOf(value)] ?? remember(stacked, value, () => graph.freshName());
      return remember(slices, value, () => backward.slice(sequence));
    };
    const gradientOf = stepTape.backward([...stateSeeds, ...weightSeeds, outputSeed], { graph: backward.body, saved });

    tape.record([...trained, ...sequences], [outputs], (back) => {
      graph.nodes.push({
        op: "Identity",
        inputs: [back.gradientOf(outputs)],
        outputs: [outputGradients],
        attributes: {},
      });
      const inputGradients = watched.map(() => graph.freshName());
      const toStack = new Map(watched.map((index, place) => [gradientOf(inputs[index]), inputGradients[place]]));
      const finals = backward.close([...states, ...trained].map(gradientOf), toStack, !reversed);
      for (const [place, weight] of trained.entries()) back.add(weight, () => finals[states.length + place]);
      for (const [place, index] of watched.entries()) back.add(sequences[index], () => inputGradients[place]);
    });
  }
  forward.close(next.states, stacked, reversed);
  return outputs;
}

function remember(known: Map<Value, Value>, key: Value, make: () => Value): Value {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
