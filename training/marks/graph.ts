/** Writes `marks.onnx`: IRT, the mixture, the links network and their blend. */
import { tabulateCurves } from "../../core/marks/curves.ts";
import type { IrtModel, MarksModel } from "../../core/marks/model.ts";
import type { TensorName } from "../onnx/graph.ts";
import { MarksGraph, sideOf } from "./graph-builder.ts";
import { HIDDEN_UNITS, LEVELS, type LinksNetwork, levelOf, OUTPUT_WIDTH } from "./links-network.ts";
import { classesOf, type Mixture, type MixtureClass } from "./mixture-em.ts";

/** The blend's logit of a pass is irt · IRT's logit + mixture · the mixture's + links · the network's correction. */
export interface BlendWeights {
  irt: number;
  mixture: number;
  links: number;
}

export interface MarksEnsemble extends Pick<MarksModel, "items" | "ability" | "students"> {
  /** For each item, the share of students with each score value. */
  frequencies: Float64Array[];
  mixture?: Mixture;
  links?: LinksNetwork;
  /** Without it, the blend is IRT alone. */
  blend?: BlendWeights;
  /** For each item, how far the blend replaces IRT, from 0 to 1. The other members know only this cohort's marks. */
  blendShares?: readonly number[];
}

/** Low enough to change nothing, and high enough that dividing by it cannot overflow float32. */
const SMALLEST_PROBABILITY = 1e-12;
/** A standardised log likelihood. It is strict so that a student who lies between two archetypes is not flagged. */
const MISFIT_Z = -3;

export function marksGraph(models: MarksEnsemble): Uint8Array {
  const { items, mixture, links, blend, blendShares } = models;
  const g = new MarksGraph(models);
  const irt = writeIrt(g, models);
  const mixtureSides = mixture && writeMixture(g, classesOf(mixture));
  if (!blend) {
    g.outputByScoreValue("blendProbabilities", irt);
    return g.toModel();
  }
  const sides = g.op("MatMul", [g.perScoreValue(2, (j, side, k) => +(sideOf(items[j], k) === side)), irt]);
  const weighed = (logits: TensorName, weight: number, withoutBlend = 0): TensorName =>
    g.op("Mul", [
      logits,
      g.table([items.length, 1, 1], (j) => withoutBlend + (blendShares?.[j] ?? 1) * (weight - withoutBlend)),
    ]);
  const terms = [weighed(g.logitOf(sides), blend.irt, 1)];
  if (mixtureSides && blend.mixture) terms.push(weighed(g.logitOf(mixtureSides), blend.mixture));
  if (links && blend.links) terms.push(weighed(writeLinks(g, links), blend.links));
  const logits = g.op("Mul", [g.op("Sum", terms), g.table([2, 1], (side) => 2 * side - 1)]);
  const blendSides = g.op("Max", [g.op("Sigmoid", [logits]), g.scalar(1e-6)]);
  // The blend sets the chance of a pass; IRT shares each side's chance among its score values.
  const spread = g.table([items.length, g.depth, 2], (j, k, side) => +(sideOf(items[j], k) === side));
  g.outputByScoreValue(
    "blendProbabilities",
    g.op("Mul", [irt, g.op("MatMul", [spread, g.op("Div", [blendSides, sides])])]),
  );
  return g.toModel();
}

/** Returns each item's score probabilities from the other items, [J, K, N]. Ability itself is not the graph's to give. */
function writeIrt(g: MarksGraph, model: IrtModel): TensorName {
  const { logPrior, items } = tabulateCurves(model);
  const table = g.perScoreValue(logPrior.length, (j, node, k) =>
    Math.max(SMALLEST_PROBABILITY, items[j].probabilities[k][node]),
  );
  return g.latent(g.evidence, table, logPrior.map(Math.exp)).fromOthers;
}

/** Returns each item's chances of fail and pass from the others, [J, 2, N]. */
function writeMixture(g: MarksGraph, classes: MixtureClass[]): TensorName {
  const count = g.models.items.length;
  const chance = (j: number, c: number, side: number): number =>
    side ? classes[c].profile[j] : 1 - classes[c].profile[j];
  const shares = classes.map(({ share }) => share);
  const { posterior, fromOthers } = g.latent(g.sideEvidence(), g.table([count, classes.length, 2], chance), shares);
  g.outputRows("archetypeProbabilities", posterior);

  // The person-fit statistic l_z (Drasgow, Levine and Williams 1985) under each class: Σ (pass − p) · logit p / √(Σ p (1 − p) · logit² p), over the items with a mark.
  const ruledOut = g.op("Flatten", [g.ruledOut()], { axis: 2 });
  const overMarks = (term: (p: number, logit: number, pass: number) => number): TensorName => {
    const terms = g.table([classes.length, 2 * count], (c, column) => {
      const p = classes[c].profile[column >> 1];
      return term(p, Math.log(p / (1 - p)), 1 - (column & 1));
    });
    return g.op("MatMul", [terms, ruledOut]);
  };
  const surplus = overMarks((p, logit, pass) => (pass - p) * logit);
  const variance = overMarks((p, logit) => p * (1 - p) * logit ** 2);
  const z = g.op("Div", [surplus, g.op("Sqrt", [g.op("Add", [variance, g.scalar(1e-6)])])]);
  const misfit = g.op("Less", [g.op("ReduceMax", [z], { axes: [0] }), g.scalar(MISFIT_Z)]);
  g.outputRows("fitsNone", g.op("Where", [misfit, g.scalar(1), g.scalar(0)]));
  return fromOthers;
}

/** Returns the correction to each item's logit, [J, 1, N]. */
function writeLinks(g: MarksGraph, { inputs, outputs, usualOthers }: LinksNetwork): TensorName {
  const { items, frequencies } = g.models;
  const count = items.length;
  const input = (j: number, level: number, unit: number): number =>
    inputs[(j * LEVELS + level) * (HIDDEN_UNITS + count) + unit];
  const output = (rows: number, columns: number, start: number): TensorName =>
    g.table([count, rows, columns], (j, row, column) => outputs[j * OUTPUT_WIDTH + start + row + column]);
  const toLevels = g.perScoreValue(LEVELS, (j, level, k) => (levelOf(items[j], k) === level ? frequencies[j][k] : 0));
  const levels = g.normalised(1, g.op("MatMul", [toLevels, g.evidence]));
  const embeddings = g.op("MatMul", [
    g.table([count, HIDDEN_UNITS, LEVELS], (j, unit, level) => input(j, level, unit)),
    levels,
  ]);
  const ofOthers = (value: TensorName): TensorName => g.op("Sub", [g.sumOver(0, value), value]);
  const hidden = g.op("Relu", [g.op("Add", [ofOthers(embeddings), output(HIDDEN_UNITS, 1, 0)])]);
  const directWeights = g.table([count, count * LEVELS], (target, column) => {
    const source = Math.floor(column / LEVELS);
    return source === target ? 0 : input(source, column % LEVELS, HIDDEN_UNITS + target);
  });
  const direct = g.op("Unsqueeze", [
    g.op("MatMul", [directWeights, g.op("Flatten", [levels], { axis: 2 })]),
    g.ints(1),
  ]);
  const correction = g.op("Sum", [
    g.op("MatMul", [output(1, HIDDEN_UNITS, HIDDEN_UNITS), hidden]),
    direct,
    output(1, 1, 2 * HIDDEN_UNITS),
  ]);
  // The network has seen only papers as full as those in training, so it fades out on emptier ones.
  const fullness = g.op("Div", [ofOthers(g.sumOver(1, g.ruledOut())), g.scalar(usualOthers)]);
  return g.op("Mul", [correction, g.op("Sqrt", [g.op("Min", [fullness, g.scalar(1)])])]);
}
