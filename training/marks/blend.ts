/**
 * K-fold stacking (Wolpert 1992) of IRT, the mixture and the links network: logit P(pass) = Σ weight · member's logit,
 * with weights of 0 or more fitted to out-of-fold predictions by log loss.
 */
import { range, shuffler } from "d3-array";
import type { IrtModel, MarksCard } from "../../core/marks/model.ts";
import { sigmoid } from "../../core/maths.ts";
import type { OnnxRuntime } from "../../core/onnx-runtime.ts";
import type { Random } from "../../core/random.ts";
import { calibrationBins, calibrationError, logLoss, meanOf } from "../evaluation/figures.ts";
import { minimise } from "../optimise/lbfgs.ts";
import type { BlendWeights, MarksEnsemble } from "./graph.ts";
import { type CalibrationOptions, fitIrt } from "./irt-fit.ts";
import { fitLinksNetwork, type LinksNetwork } from "./links-network.ts";
import { passPatterns } from "./mixture-em.ts";
import { growMixture, smoothMixture } from "./mixture-search.ts";
import { passLogits } from "./predict.ts";
import {
  MISSING,
  passRates,
  type Responses,
  sampleResponses,
  scoreFrequencies,
  selectResponses,
  sparseScores,
} from "./responses.ts";

export const FOLDS = 5;
/** Folds are held out in turn until this many marks have been predicted: plenty for three weights. */
export const ENOUGH_HELD_OUT_MARKS = 15_000;
const MAX_STUDENTS_TO_WEIGH_ON = 15_000;
/** The network has nothing to learn from fewer students, and its size grows as the square of the items. */
const MIN_STUDENTS_FOR_LINKS = 100;
const MAX_ITEMS_FOR_LINKS = 200;
/** The precision of a normal prior, centred on IRT alone. */
const WEIGHT_PRECISION = 4;
/** In log loss for each mark. A member that gains less is not worth its time in training and scoring. */
const WORTHWHILE_GAIN = 2e-4;

export const MEMBERS_ALONE = {
  irt: { irt: 1, mixture: 0, links: 0 },
  mixture: { irt: 0, mixture: 1, links: 0 },
  links: { irt: 0, mixture: 0, links: 1 },
} satisfies Record<string, BlendWeights>;

export function irtModels(responses: Responses, { items, ability }: IrtModel): MarksEnsemble {
  return { items, ability, students: responses.students, frequencies: scoreFrequencies(responses) };
}

export async function fitLinks(
  responses: Responses,
  irt: MarksEnsemble,
  runtime: OnnxRuntime,
  random: Random,
  start?: LinksNetwork,
): Promise<LinksNetwork | undefined> {
  if (responses.students < MIN_STUDENTS_FOR_LINKS || responses.items.length > MAX_ITEMS_FOR_LINKS) return undefined;
  return fitLinksNetwork(responses, await passLogits(irt, responses, runtime), random, start);
}

/** Each held-out mark, with each member's logit for it. */
type OutOfFoldLogits = Record<keyof BlendWeights | "flat" | "passed", number[]>;

interface ChosenBlend extends Pick<MarksCard, "heldOutStudents" | "figures" | "calibration"> {
  weights: BlendWeights;
  /** The last fold's, for the served one to start from. */
  links?: LinksNetwork;
}

export async function chooseBlend(
  all: Responses,
  refitting: CalibrationOptions,
  withMixture: boolean,
  runtime: OnnxRuntime,
  random: Random,
): Promise<ChosenBlend> {
  const responses = sampleResponses(all, MAX_STUDENTS_TO_WEIGH_ON, random);
  const foldOf = shuffler(random)(range(responses.students).map((row) => row % FOLDS));
  const heldOut: OutOfFoldLogits = { irt: [], mixture: [], links: [], flat: [], passed: [] };
  let heldOutStudents = 0;
  let links: LinksNetwork | undefined;
  for (let fold = 0; fold < FOLDS && heldOut.passed.length < ENOUGH_HELD_OUT_MARKS; fold++) {
    const part = (held: boolean): Responses =>
      selectResponses(
        responses,
        range(foldOf.length).filter((row) => (foldOf[row] === fold) === held),
      );
    const train = part(false);
    const test = part(true);
    const irt = irtModels(train, fitIrt(sparseScores(train), refitting));
    const data = passPatterns(train);
    const mixture = withMixture ? smoothMixture(data, growMixture(data, random)) : undefined;
    links = await fitLinks(train, irt, runtime, random);
    const keep = (into: number[], value: (cell: number) => number): void => {
      for (let cell = 0; cell < test.passes.length; cell++) if (test.passes[cell] !== MISSING) into.push(value(cell));
    };
    for (const member of ["irt", "mixture", "links"] as const) {
      const logits = await passLogits({ ...irt, mixture, links, blend: MEMBERS_ALONE[member] }, test, runtime);
      keep(heldOut[member], (cell) => logits[cell]);
    }
    const rates = passRates(train);
    keep(heldOut.flat, (cell) => rates[cell % rates.length]);
    keep(heldOut.passed, (cell) => test.passes[cell]);
    heldOutStudents += test.students;
  }
  const weights = fitWeights(heldOut);
  const predictions = (blend: BlendWeights): number[] =>
    heldOut.passed.map((_, i) => sigmoid(blendLogit(heldOut, blend, i)));
  const figures = [
    figuresOf("Blend (served)", predictions(weights), heldOut.passed),
    figuresOf("Partial-credit IRT", predictions(MEMBERS_ALONE.irt), heldOut.passed),
    ...(withMixture ? [figuresOf("Bernoulli mixture", predictions(MEMBERS_ALONE.mixture), heldOut.passed)] : []),
    figuresOf("Flat", heldOut.flat, heldOut.passed),
  ];
  const calibration = calibrationBins(predictions(weights), heldOut.passed);
  return { weights, links, heldOutStudents, figures, calibration };
}

const blendLogit = ({ irt, mixture, links }: OutOfFoldLogits, weights: BlendWeights, i: number): number =>
  weights.irt * irt[i] + weights.mixture * mixture[i] + weights.links * links[i];

/** Logistic regression on the members' logits. Each weight is a square, so that none is negative. */
function fitWeights(heldOut: OutOfFoldLogits): BlendWeights {
  const { irt, mixture, links, passed } = heldOut;
  const members = [irt, mixture, links];
  const weightsAt = ([a, b, c]: Float64Array): BlendWeights => ({ irt: a * a, mixture: b * b, links: c * c });
  const objective = (roots: Float64Array, gradient: Float64Array): number => {
    const weights = weightsAt(roots);
    let loss = 0;
    for (let i = 0; i < passed.length; i++) {
      const chance = sigmoid(blendLogit(heldOut, weights, i));
      loss -= Math.log(passed[i] ? chance : 1 - chance);
      for (let m = 0; m < members.length; m++) gradient[m] += (chance - passed[i]) * members[m][i];
    }
    roots.forEach((root, m) => {
      const fromPrior = root * root - Number(members[m] === irt);
      loss += (WEIGHT_PRECISION * fromPrior ** 2) / 2;
      gradient[m] = 2 * root * (gradient[m] + WEIGHT_PRECISION * fromPrior);
    });
    return loss;
  };
  const fitFrom = (...start: number[]): { weights: BlendWeights; loss: number } => {
    const roots = minimise(objective, Float64Array.from(start));
    return { weights: weightsAt(roots), loss: objective(roots, new Float64Array(roots.length)) };
  };
  // A root that starts at 0 stays there, which leaves its member out of the graph.
  const candidates = [fitFrom(0.9, 0, 0), fitFrom(0.8, 0.5, 0), fitFrom(0.8, 0.5, 0.7)];
  const goodEnough = Math.min(...candidates.map(({ loss }) => loss)) + WORTHWHILE_GAIN * passed.length;
  return (candidates.find(({ loss }) => loss <= goodEnough) ?? candidates[0]).weights;
}

export function figuresOf(model: string, predicted: number[], passed: number[]): MarksCard["figures"][number] {
  return {
    model,
    logLoss: logLoss(predicted, passed),
    accuracy: meanOf(passed.length, (i) => Number(Number(predicted[i] > 0.5) === passed[i])),
    calibrationError: calibrationError(calibrationBins(predicted, passed)),
  };
}
