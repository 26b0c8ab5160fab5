import { sum } from "d3-array";
import { cellWeightMask } from "../network/cells.ts";
import type { NetworkSpec } from "../network/spec.ts";
import { directionsOf, outputCount, widthsOf } from "../network/weights.ts";

/** How many weights training can move. Those of an action that is not among `tokens`, such as another item's, it cannot. */
export function parameterCount(spec: NetworkSpec, tokens: Int32Array): number {
  const { layerInputs, states, stepDense, features, headInputs } = widthsOf(spec);
  const cells = sum(layerInputs, (inputs) => sum(cellWeightMask(spec.cell, inputs, spec.units).data));
  return (
    new Set([...new Set(tokens)].flatMap((token) => spec.tokenParts[token])).size * spec.embeddingWidth +
    directionsOf(spec).length * cells +
    stepDense * (states + 1) +
    (spec.hidden ?? 0) * (features + 1) +
    spec.headOutputs.length * outputCount(spec) * headInputs
  );
}
