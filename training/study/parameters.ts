import { sum } from "d3-array";
import { cellWeightMask } from "../network/cells.ts";
import type { NetworkSpec } from "../network/spec.ts";
import { directionsOf, outputCount, widthsOf } from "../network/weights.ts";

/** How many weights training can move. */
export function parameterCount(spec: NetworkSpec): number {
  const { layerInputs, states, stepDense, features, headInputs } = widthsOf(spec);
  const cells = sum(layerInputs, (inputs) => sum(cellWeightMask(spec.cell, inputs, spec.units).data));
  return (
    spec.partCount * spec.embeddingWidth +
    directionsOf(spec).length * cells +
    stepDense * (states + 1) +
    (spec.hidden ?? 0) * (features + 1) +
    spec.headOutputs.length * outputCount(spec) * headInputs
  );
}
