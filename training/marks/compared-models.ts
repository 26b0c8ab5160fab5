/** Every model of marks behind one contract: fit to some students, then predict each pass of others from their other items. */
import type { MarksMatrix } from "../../core/marks/matrix.ts";
import { sigmoid } from "../../core/maths.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { fitFlat, fitOneAbility, fitPerQuestion } from "./baselines.ts";
import { irtModels, MEMBERS_ALONE } from "./blend.ts";
import type { MarksEnsemble } from "./graph.ts";
import { fitNearestNeighbours } from "./neighbours.ts";
import { passLogits } from "./predict.ts";
import { encodeResponses, inCanonicalOrder, type Responses } from "./responses.ts";
import { fitMarksModels } from "./train.ts";

export interface ComparedModel {
  name: string;
  /** Each student's chance of passing each item, laid out as marks are. It never uses that item's own mark. */
  predict(test: MarksMatrix): Promise<Float32Array>;
}

/** The simplest first, and the served blend last. */
export async function fitComparedModels(train: MarksMatrix, seed: number): Promise<ComparedModel[]> {
  const runtime = await loadOnnxRuntime();
  const fitted = await fitMarksModels(train, { seed, runtime });
  const responses = inCanonicalOrder(encodeResponses(train, fitted.model.items));
  const served = fitted.served ?? irtModels(responses, fitted.model);
  const flat = fitFlat(responses);
  const fromGraph =
    (blend: MarksEnsemble["blend"]) =>
    async (test: Responses): Promise<Float32Array> =>
      (await passLogits({ ...served, blend }, test, runtime)).map(sigmoid);
  const predictors = {
    Flat: flat,
    "Logistic, one ability": fitOneAbility(responses),
    "Logistic, per question": fitPerQuestion(responses),
    "Nearest neighbours": fitNearestNeighbours(responses),
    // A mixture of one class is the flat rate.
    "Bernoulli mixture": served.mixture ? fromGraph(MEMBERS_ALONE.mixture) : flat,
    "Partial-credit IRT": fromGraph(undefined),
    "Blend (served)": fromGraph(served.blend),
  };
  return Object.entries(predictors).map(([name, predict]) => ({
    name,
    predict: async (test) => predict(encodeResponses(test, served.items)),
  }));
}
