/** Writes a target's members as one ONNX graph, with an output named after each: logits, or a z-score, by row. */

import type { LinearTables, TreeTables } from "../../core/logs/member-tables.ts";
import type { Member } from "../../core/logs/model.ts";
import { addNetwork, addNetworkInputs, type NetworkInputs } from "../network/served.ts";
import type { NetworkSpec, NetworkWeights } from "../network/spec.ts";
import { ELEMENT_TYPES, Graph, type TensorName } from "../onnx/graph.ts";
import type { LinearHead } from "./linear.ts";
import { linearTables, type Table, type TableShape, treeTables } from "./member-tables.ts";
import type { TreesHead } from "./trees.ts";

export interface FittedNetwork {
  spec: NetworkSpec;
  weights: NetworkWeights;
}

export interface MemberModels {
  linear?: LinearHead[];
  summary?: LinearHead[];
  pooled?: LinearHead[];
  trees?: TreesHead[];
  /** Their outputs are averaged. */
  network?: FittedNetwork[];
}

export interface GraphShape extends TableShape {
  numberWidth: number;
  expertWidth: number;
}

export function memberGraph(models: MemberModels, members: readonly Member[], shape: GraphShape): Uint8Array {
  const graph = new Graph();
  const inputs = addNetworkInputs(graph, shape);
  graph.input("featureIds", "int32", ["rows", "features"]);
  graph.input("featureValues", "float", ["rows", 1, "features"]);
  /** Adds a member's tables as constants. With no network, the scorer reads them as outputs (core/logs/member-tables.ts). */
  const addTables = <Name extends string>(member: Member, tables: Record<Name, Table>): Record<Name, TensorName> => {
    const entries = Object.entries<Table>(tables).map(([name, { data, dims, compact }]) => {
      const isFloat = data instanceof Float32Array;
      const value = compact && isFloat ? graph.compactConstant(data, dims) : graph.constant(data, dims);
      if (!members.includes("network")) graph.output(`${member}.${name}`, value, isFloat ? "float" : "int32", dims);
      return [name, value];
    });
    return Object.fromEntries(entries);
  };
  const outputOf = (member: Member): TensorName => {
    if (member === "trees") {
      const tables = treeTables(models.trees ?? [], shape);
      return addTrees(graph, inputs, addTables(member, tables), tables);
    }
    if (member !== "network")
      return addLinear(graph, inputs, addTables(member, linearTables(models[member] ?? [], shape)));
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

function addLinear(graph: Graph, { heads }: NetworkInputs, tables: LinearTables<TensorName>): TensorName {
  const product = graph.op("MatMul", ["featureValues", graph.op("Gather", [tables.slopes, "featureIds"])]);
  return graph.op("Add", [
    graph.op("Squeeze", [product, graph.ints(1)]),
    graph.op("Gather", [tables.intercepts, heads]),
  ]);
}

function addTrees(
  graph: Graph,
  { heads, expert }: NetworkInputs,
  tables: TreeTables<TensorName>,
  { columns, firstLeaves }: TreeTables<Table>,
): TensorName {
  const size = firstLeaves.dims[1];
  const depth = columns.dims[1] / size;
  const gather = (table: TensorName, indexes: TensorName): TensorName => graph.op("Gather", [table, indexes]);
  const expertAt = (indexes: TensorName): TensorName => graph.op("GatherElements", [expert, indexes], { axis: 1 });
  const whole = (value: TensorName): TensorName => graph.op("Cast", [value], { to: ELEMENT_TYPES.int32 });
  const shift = graph.op("Mul", [whole(expertAt(gather(tables.openColumns, heads))), gather(tables.openShifts, heads)]);
  const sets = graph.op("Add", [heads, graph.op("Squeeze", [shift, graph.ints(1)])]);
  const above = graph.op("Greater", [expertAt(gather(tables.columns, sets)), gather(tables.thresholds, sets)]);
  const bits = graph.op("Reshape", [graph.op("Cast", [above], { to: ELEMENT_TYPES.float }), graph.ints(-1, depth)]);
  const powers = graph.constant(
    Float32Array.from({ length: depth }, (_, level) => 2 ** level),
    [depth, 1],
  );
  const withinTree = graph.op("Reshape", [graph.op("MatMul", [bits, powers]), graph.ints(-1, size)]);
  const leaf = graph.op("Add", [whole(withinTree), gather(tables.firstLeaves, sets)]);
  const total = graph.op("ReduceSum", [gather(tables.leaves, leaf), graph.ints(1)], { keepdims: 0 });
  return graph.op("Add", [total, gather(tables.intercepts, sets)]);
}
