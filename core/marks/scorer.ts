/** Predicts marks and archetypes from evidence: by `marks.onnx`, a cache-sized slice of students at a time, or by IRT alone. */
import type { OnnxRuntime } from "../onnx-runtime.ts";
import { type IrtCurves, tabulateCurves } from "./curves.ts";
import type { ItemEvidence, MarksPrediction } from "./evidence.ts";
import { predictByIrt } from "./irt-prediction.ts";
import {
  flatLikelihoods,
  itemPart,
  type ScoreLayout,
  type ScoreLikelihoods,
  scoreLayout,
  setLikelihood,
} from "./likelihoods.ts";
import type { MarksModel } from "./model.ts";

/** What `marks.onnx` gives: flat arrays, a row for each student. */
interface MarksPredictions {
  /** Each item's score probabilities given the other items' evidence, laid out as evidence is. */
  blendProbabilities: Float32Array;
  /** For each archetype. Empty where the model has none, as is `fitsNone`. */
  archetypeProbabilities: Float32Array;
  /** 1 where the student's marks are unlikely under every archetype, and otherwise 0. */
  fitsNone: Float32Array;
}

interface MarksPredictor {
  readonly layout: ScoreLayout;
  /** A student's row does not depend on the others in the batch. */
  predict(evidence: ScoreLikelihoods): Promise<MarksPredictions>;
  release(): Promise<void>;
}

export interface MarksScorer {
  readonly model: MarksModel;
  readonly curves: IrtCurves;
  /** A prediction for each student's evidence. None depends on the others in the batch. */
  predictEach(evidence: readonly (readonly ItemEvidence[])[]): Promise<MarksPrediction[]>;
  release(): Promise<void>;
}

/** The graph holds a few dozen numbers for each score value of each student in a slice. */
const SCORE_VALUES_A_SLICE = 10_000;

/** Version 1 graphs have outputs for ability too, which are not read. */
type GraphOutput = keyof MarksPredictions;

/** @param graph `marks.onnx`. A large bank has none, and is scored by IRT alone. */
export async function createMarksScorer(
  model: MarksModel,
  graph: Uint8Array | undefined,
  runtime: OnnxRuntime,
): Promise<MarksScorer> {
  const curves = tabulateCurves(model);
  if (!graph) {
    return {
      model,
      curves,
      predictEach: async (evidence) => evidence.map((own) => predictByIrt(curves, own)),
      release: async () => {},
    };
  }
  const predictor = await openMarksGraph(model, graph, runtime);
  const archetypes = model.archetypes?.list.length ?? 0;
  const predictEach: MarksScorer["predictEach"] = async (evidence) => {
    const dense = flatLikelihoods(predictor.layout, evidence.length);
    for (const [row, own] of evidence.entries())
      for (const { item, likelihoods } of own) setLikelihood(dense, row, item, likelihoods);
    const { blendProbabilities, archetypeProbabilities, fitsNone } = await predictor.predict(dense);
    return evidence.map((_, row) => ({
      scoreProbabilities: (item) => itemPart(predictor.layout, blendProbabilities, row, item),
      archetypeProbabilities: archetypeProbabilities.subarray(row * archetypes, (row + 1) * archetypes),
      fitsNone: fitsNone[row] === 1,
    }));
  };
  return { model, curves, predictEach, release: predictor.release };
}

export async function openMarksGraph(
  model: Pick<MarksModel, "items" | "archetypes">,
  graph: Uint8Array,
  runtime: OnnxRuntime,
): Promise<MarksPredictor> {
  const session = await runtime.open(graph);
  const layout = scoreLayout(model.items);
  const widths = Object.entries({
    blendProbabilities: layout.width,
    archetypeProbabilities: model.archetypes?.list.length ?? 0,
    fitsNone: model.archetypes ? 1 : 0,
  } satisfies Record<GraphOutput, number>);
  const sliceSize = (session.batchScale ?? 1) * Math.max(16, Math.floor(SCORE_VALUES_A_SLICE / layout.width));
  const predict: MarksPredictor["predict"] = async ({ students, likelihoods }) => {
    const rows = Object.fromEntries(widths.map(([name, width]) => [name, new Float32Array(students * width)]));
    for (let start = 0; start < students; start += sliceSize) {
      const count = Math.min(sliceSize, students - start);
      const data = likelihoods.subarray(start * layout.width, (start + count) * layout.width);
      const outputs = await session.run({ evidence: { data, dims: [count, layout.width] } });
      for (const [name, width] of widths) if (width) rows[name].set(outputs[name].data, start * width);
    }
    return rows as Record<GraphOutput, Float32Array>;
  };
  return { layout, predict, release: () => session.release() };
}
