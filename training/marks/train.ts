/** From a matrix of marks to a bundle's marks section: IRT, then archetypes, then the blend, each where the data allow. */
import { createHash } from "node:crypto";
import { mean } from "d3-array";
import type { Bundle } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import type { MarksMatrix } from "../../core/marks/matrix.ts";
import { MARKS_GRAPH, type MarksCard, type MarksModel } from "../../core/marks/model.ts";
import type { OmissionRule } from "../../core/marks/omissions.ts";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import type { OnnxRuntime } from "../../core/onnx-runtime.ts";
import type { OnProgress } from "../../core/progress.ts";
import { type Random, seededRandom } from "../../core/random.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { anchorMixture, inStableOrder } from "./archetype-order.ts";
import { describeArchetypes } from "./archetypes.ts";
import { chooseBlend, fitLinks, irtModels } from "./blend.ts";
import { type MarksEnsemble, marksGraph } from "./graph.ts";
import { fitIrtWithGuessing } from "./guessing.ts";
import { type Mixture, type PassPatterns, passPatterns } from "./mixture-em.ts";
import { fitToConvergence, growMixture, smoothMixture, splitAndMerge } from "./mixture-search.ts";
import { encodeResponses, inCanonicalOrder, type Responses, sampleResponses, withItems } from "./responses.ts";
import { linkScale } from "./scale-link.ts";
import { unlinkedForms } from "./unlinked-forms.ts";

export interface MarksTrainingOptions {
  /** 1 by default. */
  seed?: number;
  /** An earlier bundle, whose ability scale and archetype numbers are kept. */
  anchor?: Bundle;
  /** The rule by which omitted items in the matrix were scored 0. The model keeps it for scoring. */
  omissions?: OmissionRule;
  /** Fit IRT alone, in milliseconds: no archetypes, no blend and no held-out figures. */
  irtOnly?: boolean;
  /** False stops after the archetypes: items are then predicted by IRT alone. */
  blend?: boolean;
  /** Loaded when needed, if not given. */
  runtime?: OnnxRuntime;
  onProgress?: OnProgress;
}

export interface TrainedMarksModel {
  model: MarksModel;
  graphs: Record<string, Uint8Array>;
  card: MarksCard;
}

const MAX_ITEMS = 2000;
/** With fewer items, many different mixtures fit equally well. */
const MIN_ITEMS_FOR_ARCHETYPES = 5;
const MIN_STUDENTS_TO_HOLD_OUT = 15;
/** The number of archetypes is chosen on at most this many students. Their profiles are then fitted to all. */
const MAX_STUDENTS_TO_SEARCH_ON = 15_000;

/**
 * Fits the models of marks to a cohort. The result does not depend on the order of the rows.
 *
 * @returns The manifest's section, `marks.onnx` and the model card's section.
 * @throws InputError for no items or over 2,000, a mark outside its item's range, or an anchor that cannot be linked to.
 * @example
 * const { model, graphs } = await trainMarksModel(marksMatrix(attempts));
 * const scorer = await createMarksScorer(model, graphs["marks.onnx"], await loadOnnxRuntime());
 */
export async function trainMarksModel(
  matrix: MarksMatrix,
  options: MarksTrainingOptions = {},
): Promise<TrainedMarksModel> {
  const { served, model, card } = await fitMarksModels(matrix, options);
  return { model, graphs: { [MARKS_GRAPH]: marksGraph(served) }, card };
}

/** A hash of the calibration, so that the same marks give the same id. */
const newScaleId = (items: MarksModel["items"]): string =>
  createHash("sha256").update(JSON.stringify(items)).digest("hex").slice(0, 16);

function checkSize({ items }: MarksMatrix): void {
  if (items.length === 0) throw new InputError("There are no marks to train on.");
  if (items.length > MAX_ITEMS) throw new InputError(`There are ${items.length} items; the limit is ${MAX_ITEMS}.`);
  const worthless = items.find(({ max }) => !(max > 0 && Number.isFinite(max)));
  if (worthless) throw new InputError(`${worthless.id} is out of ${worthless.max}; a maximum must be above 0.`);
}

export async function fitMarksModels(
  matrix: MarksMatrix,
  { seed = 1, anchor, omissions, irtOnly, blend = true, runtime, onProgress }: MarksTrainingOptions,
): Promise<{ served: MarksEnsemble; model: MarksModel; card: MarksCard }> {
  checkSize(matrix);
  const encoded = inCanonicalOrder(encodeResponses(matrix));
  const { students } = encoded;
  const earlier = anchor?.manifest.marks;
  if (anchor && !earlier) throw new InputError("The anchor was trained without marks, so it has no scale to keep.");
  onProgress?.("Fitting ability", 0, 3);
  const free = fitIrtWithGuessing(encoded);
  const responses = withItems(encoded, free.items);
  const link = earlier && linkScale(free, responses, earlier);
  const { items, ability } = link ?? free;
  const irt = irtModels(responses, { items, ability });
  const served = { ...irt };
  const scaleId = earlier?.scaleId ?? newScaleId(items);
  const model: MarksModel = {
    items,
    ability,
    students,
    scaleId,
    ...(link && { linkError: link.linkError }),
    ...(omissions && { omissions }),
  };
  const messages = [...(link?.messages ?? []), ...itemMessages(model)];
  const forms = unlinkedForms(responses);
  if (forms.length > 0) {
    model.unlinkedForms = forms.length;
    messages.unshift({ code: "forms-unlinked", values: { forms } });
  }
  const notes = messages.map((message) => wordMessage(message));
  const card: MarksCard = { students, heldOutStudents: 0, figures: [], notes, messages };
  if (irtOnly) return { served, model, card };

  if (items.length >= MIN_ITEMS_FOR_ARCHETYPES && students > 0) {
    onProgress?.("Finding archetypes", 1, 3);
    const data = passPatterns(responses);
    const start = earlier && anchorMixture(earlier, items, data.rates);
    const { mixture, bic } = findArchetypes(responses, data, seededRandom(seed, 1), start);
    card.bic = bic;
    if (mixture.classes > 1) {
      served.mixture = mixture;
      model.archetypes = describeArchetypes(responses, data, mixture, matrix.items);
    }
  }
  if (blend && items.length > 1 && students >= MIN_STUDENTS_TO_HOLD_OUT) {
    onProgress?.("Blending the models of marks", 2, 3);
    const onnx = runtime ?? (await loadOnnxRuntime());
    const { weights, ...heldOut } = await chooseBlend(
      responses,
      free.items,
      served.mixture !== undefined,
      onnx,
      seededRandom(seed, 2),
    );
    served.blend = weights;
    if (weights.links) served.links = await fitLinks(responses, irt, onnx, seededRandom(seed, 3));
    Object.assign(card, heldOut);
  }
  return { served, model, card };
}

/** Restarts would dissolve an anchor's archetypes, so those are only refitted and added to. */
function findArchetypes(
  responses: Responses,
  data: PassPatterns,
  random: Random,
  anchor?: Mixture,
): { mixture: Mixture; bic: MarksCard["bic"] } {
  const sample = sampleResponses(responses, MAX_STUDENTS_TO_SEARCH_ON, random);
  const searched = sample === responses ? data : passPatterns(sample);
  const bics = new Map<number, number>();
  const grown = growMixture(searched, random, anchor, bics);
  const best = fitToConvergence(data, anchor ? grown : splitAndMerge(searched, grown, random));
  const bic = Array.from(bics, ([classes, value]) => ({ classes, bic: Math.round(10 * value) / 10 }));
  return { mixture: inStableOrder(smoothMixture(data, best), anchor), bic };
}

function itemMessages({ items, students }: MarksModel): Message[] {
  if (students < FEW_STUDENTS) return [{ code: "few-students-with-marks", values: { students } }];
  const thin = items.filter((item) => item.students < FEW_STUDENTS).map(({ id }) => id);
  const reversed = items.filter(({ slope }) => slope < 0).map(({ id }) => id);
  const guessed = items.filter(({ guessing }) => guessing !== undefined);
  const messages: Message[] = [];
  if (thin.length > 0)
    messages.push({ code: "items-with-few-marks", values: { items: thin, fewerThan: FEW_STUDENTS } });
  if (reversed.length > 0) messages.push({ code: "items-reversed", values: { items: reversed } });
  if (guessed.length > 0) {
    const chance = mean(guessed, ({ guessing }) => guessing) as number;
    messages.push({ code: "guessing-modelled", values: { items: guessed.length, chance } });
  }
  return messages;
}
