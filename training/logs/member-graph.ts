/** Writes a target's members as one ONNX graph, with an output named after each: logits, or a z-score, by row. */
import type { Member } from "../../core/logs/model.ts";
import { addNetwork, addNetworkInputs, type NetworkInputs } from "../network/served.ts";
import type { NetworkSpec, NetworkWeights } from "../network/spec.ts";
import { ELEMENT_TYPES, Graph, type TensorName } from "../onnx/graph.ts";
import type { LinearHead } from "./linear.ts";
import { freeOutputCount } from "./training-set.ts";
import type { TreesHead } from "./trees.ts";

export interface MemberModels {
  linear?: LinearHead[];
  summary?: LinearHead[];
  pooled?: LinearHead[];
  trees?: TreesHead[];
  /** Their outputs are averaged. */
  network?: { spec: NetworkSpec; weights: NetworkWeights }[];
}

export interface GraphShape {
  featureCount: number;
  numberWidth: number;
  expertWidth: number;
  headOutputs: number[];
}

export function memberGraph(models: MemberModels, members: readonly Member[], shape: GraphShape): Uint8Array {
  const graph = new Graph();
  const inputs = addNetworkInputs(graph, shape);
  graph.input("featureIds", "int32", ["rows", "features"]);
  graph.input("featureValues", "float", ["rows", 1, "features"]);
  const outputOf = (member: Member): TensorName => {
    if (member === "trees") return addTrees(graph, inputs, models.trees ?? [], shape);
    if (member !== "network") return addLinear(graph, inputs, models[member] ?? [], shape);
    const outputs = (models.network ?? []).map(({ spec, weights }) => addNetwork(graph, inputs, spec, weights));
    return graph.op("Div", [
      outputs.reduce((total, output) => graph.op("Add", [total, output])),
      graph.scalar(outputs.length),
    ]);
  };
  for (const member of members)
    graph.output(member, outputOf(member), "float", ["rows", Math.max(...shape.headOutputs)]);
  return graph.toModel();
}

/** A row of outputs for each key, filled from heads' free outputs. */
interface OutputTable {
  /** Copies the `from`-th group of a head's free outputs. */
  set(key: number, head: number, free: ArrayLike<number>, from: number): void;
  gather(graph: Graph, indexes: TensorName): TensorName;
}

function outputTable(keys: number, { headOutputs }: GraphShape): OutputTable {
  const width = Math.max(...headOutputs);
  const data = new Float32Array(keys * width);
  return {
    set(key, head, free, from) {
      const count = freeOutputCount(headOutputs[head]);
      for (let k = 0; k < count; k++) data[key * width + headOutputs[head] - count + k] = free[from * count + k];
    },
    gather: (graph, indexes) => graph.op("Gather", [graph.compactConstant(data, [keys, width]), indexes]),
  };
}

function addLinear(graph: Graph, { heads }: NetworkInputs, models: LinearHead[], shape: GraphShape): TensorName {
  const slopes = outputTable(shape.featureCount, shape);
  const intercepts = outputTable(models.length, shape);
  models.forEach(({ ids, weights }, head) => {
    for (const [column, id] of ids.entries()) slopes.set(id, head, weights, column);
    intercepts.set(head, head, weights, ids.length);
  });
  const product = graph.op("MatMul", ["featureValues", slopes.gather(graph, "featureIds")]);
  return graph.op("Add", [graph.op("Squeeze", [product, graph.ints(1)]), intercepts.gather(graph, heads)]);
}

/** A head with fewer trees than the others is padded with trees that can only reach leaf 0, which holds zeros. */
function addTrees(graph: Graph, { heads, expert }: NetworkInputs, models: TreesHead[], shape: GraphShape): TensorName {
  const headCount = shape.headOutputs.length;
  const all = models.flatMap(({ trees }) => trees);
  const size = Math.max(1, ...models.map(({ trees }) => trees.length));
  const depth = all[0]?.columns.length ?? 1;
  const columns = new Int32Array(headCount * size * depth);
  const thresholds = new Float32Array(columns.length).fill(1e30);
  const firstLeaves = new Float32Array(headCount * size);
  const leaves = outputTable(1 + all.length * 2 ** depth, shape);
  const intercepts = outputTable(headCount, shape);
  let nextLeaf = 1;
  models.forEach((model, head) => {
    intercepts.set(head, head, model.intercepts, 0);
    model.trees.forEach((tree, place) => {
      columns.set(tree.columns, (head * size + place) * depth);
      thresholds.set(tree.thresholds, (head * size + place) * depth);
      firstLeaves[head * size + place] = nextLeaf;
      for (let leaf = 0; leaf < 2 ** depth; leaf++) leaves.set(nextLeaf++, head, tree.leaves, leaf);
    });
  });
  const ofHead = (data: Float32Array | Int32Array): TensorName =>
    graph.op("Gather", [graph.constant(data, [headCount, data.length / headCount]), heads]);
  const above = graph.op("Greater", [
    graph.op("GatherElements", [expert, ofHead(columns)], { axis: 1 }),
    ofHead(thresholds),
  ]);
  const bits = graph.op("Reshape", [graph.op("Cast", [above], { to: ELEMENT_TYPES.float }), graph.ints(-1, depth)]);
  const powers = graph.constant(
    Float32Array.from({ length: depth }, (_, level) => 2 ** level),
    [depth, 1],
  );
  const withinTree = graph.op("Reshape", [graph.op("MatMul", [bits, powers]), graph.ints(-1, size)]);
  const leaf = graph.op("Cast", [graph.op("Add", [withinTree, ofHead(firstLeaves)])], { to: ELEMENT_TYPES.int32 });
  const total = graph.op("ReduceSum", [leaves.gather(graph, leaf), graph.ints(1)], { keepdims: 0 });
  return graph.op("Add", [total, intercepts.gather(graph, heads)]);
}
