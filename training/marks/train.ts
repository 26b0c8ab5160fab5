/** From marks to a bundle's marks section: IRT, then archetypes, then the blend, each where the data allow. */
import { max, mean } from "d3-array";
import type { Bundle } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import type { MarksMatrix } from "../../core/marks/matrix.ts";
import { type IrtItem, MARKS_GRAPH, type MarksCard, type MarksModel } from "../../core/marks/model.ts";
import type { OmissionRule } from "../../core/marks/omissions.ts";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import type { OnnxRuntime } from "../../core/onnx-runtime.ts";
import type { OnProgress } from "../../core/progress.ts";
import { type Random, seededRandom } from "../../core/random.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { withAnchorItems } from "../bank/inheritance.ts";
import { isLargeBank, MAX_ITEMS } from "../bank/size.ts";
import { anchorMixture, inStableOrder } from "./archetype-order.ts";
import { describeArchetypes } from "./archetypes.ts";
import { heldOutOfBank } from "./bank-figures.ts";
import { chooseBlend, fitLinks, irtModels } from "./blend.ts";
import { type CalibrateOptions, calibrate } from "./calibrate.ts";
import { type MarksEnsemble, marksGraph } from "./graph.ts";
import { type Mixture, type PassPatterns, passPatterns } from "./mixture-em.ts";
import { fitToConvergence, growMixture, smoothMixture, splitAndMerge } from "./mixture-search.ts";
import { withUnmarkedItems } from "./mixture-unmarked.ts";
import { inCanonicalOrder, type Responses, responsesOf, sampleResponses } from "./responses.ts";
import { asSparseMarks, markCounts, type SparseMarks } from "./sparse-marks.ts";
import { longestForm } from "./sparse-scores.ts";

export interface MarksTrainingOptions extends Omit<CalibrateOptions, "anchor"> {
  /** 1 by default. */
  seed?: number;
  /** An earlier bundle, whose ability scale, calibration and archetype numbers are kept. */
  anchor?: { manifest: Pick<Bundle["manifest"], "marks"> };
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
  /** The items that are still what the anchor learnt. */
  carried: ReadonlySet<string>;
}

/** A bank's grid of abilities is fine enough for a form of this many of its best items, or its longest in training. */
const LONG_FORM = 60;
/** With fewer items, many different mixtures fit equally well. */
const MIN_ITEMS_FOR_ARCHETYPES = 5;
const MIN_STUDENTS_TO_HOLD_OUT = 15;
/** The number of archetypes is chosen on at most this many students. Their profiles are then fitted to all. */
const MAX_STUDENTS_TO_SEARCH_ON = 15_000;

/**
 * Fits the models of marks to a cohort. The result does not depend on the order of the rows.
 *
 * @returns The manifest's section, `marks.onnx` unless it is a large bank, and the model card's section.
 * @throws InputError for no items or over 20,000, a mark outside its item's range, or an anchor that cannot be linked to.
 * @example
 * const { model, graphs } = await trainMarksModel(marksMatrix(attempts));
 * const scorer = await createMarksScorer(model, graphs["marks.onnx"], await loadOnnxRuntime());
 */
export async function trainMarksModel(
  marks: MarksMatrix | SparseMarks,
  options: MarksTrainingOptions = {},
): Promise<TrainedMarksModel> {
  const { served, ...trained } = await fitMarksModels(marks, options);
  return { ...trained, graphs: served ? { [MARKS_GRAPH]: marksGraph(served) } : {} };
}

function checkSize({ items }: SparseMarks): void {
  if (items.length === 0) throw new InputError("There are no marks to train on.");
  if (items.length > MAX_ITEMS) throw new InputError(`There are ${items.length} items; the limit is ${MAX_ITEMS}.`);
  const worthless = items.find(({ max }) => !(max > 0 && Number.isFinite(max)));
  if (worthless) throw new InputError(`${worthless.id} is out of ${worthless.max}; a maximum must be above 0.`);
}

/** `served` is what goes into the graph. A large bank has none. */
export async function fitMarksModels(
  given: MarksMatrix | SparseMarks,
  { seed = 1, anchor, omissions, irtOnly, blend = true, runtime, onProgress, ...options }: MarksTrainingOptions,
): Promise<Omit<TrainedMarksModel, "graphs"> & { served?: MarksEnsemble }> {
  const earlier = anchor?.manifest.marks;
  if (anchor && !earlier) throw new InputError("The anchor was trained without marks, so it has no scale to keep.");
  const own = asSparseMarks(given);
  const marks = earlier ? { ...own, items: withAnchorItems(own.items, earlier) } : own;
  checkSize(marks);
  onProgress?.("Fitting ability", 0, 3);
  const { model, scores, refitting, carried, messages } = calibrate(marks, { ...options, anchor: earlier });
  if (omissions) model.omissions = omissions;
  messages.push(...itemMessages(model));
  const { items } = model;
  const { students } = scores;
  const notes = messages.map((message) => wordMessage(message));
  const card: MarksCard = { students, heldOutStudents: 0, figures: [], notes, messages };
  const holdsOut = !irtOnly && blend && items.length > 1 && students >= MIN_STUDENTS_TO_HOLD_OUT;
  if (isLargeBank(items.length, scores.columns.length / students) || students === 0) {
    model.longestForm = Math.max(LONG_FORM, longestForm(scores), earlier?.longestForm ?? 0);
    if (holdsOut) Object.assign(card, heldOutOfBank(scores, refitting, seededRandom(seed, 2)));
    return { model, card, carried };
  }

  const responses = inCanonicalOrder(responsesOf(scores));
  const irt = irtModels(responses, model);
  const served = { ...irt };
  const counts = markCounts(scores);
  if (!irtOnly && counts.filter(Boolean).length >= MIN_ITEMS_FOR_ARCHETYPES) {
    onProgress?.("Finding archetypes", 1, 3);
    const data = passPatterns(responses);
    const start = earlier && anchorMixture(earlier, items, data.rates);
    const { mixture, bic } = findArchetypes(responses, data, seededRandom(seed, 1), {
      anchor: start,
      completed: (found) => withUnmarkedItems(found, model, counts),
    });
    card.bic = bic;
    if (mixture.classes > 1) {
      served.mixture = mixture;
      model.archetypes = describeArchetypes(responses, data, mixture, marks.items);
    }
  }
  if (holdsOut) {
    onProgress?.("Blending the models of marks", 2, 3);
    const onnx = runtime ?? (await loadOnnxRuntime());
    const withMixture = served.mixture !== undefined;
    const chosen = await chooseBlend(responses, refitting, withMixture, onnx, seededRandom(seed, 2));
    const { weights, links, ...heldOut } = chosen;
    const enough = Math.min(FEW_STUDENTS, max(counts) as number);
    served.blend = weights;
    served.blendShares = Array.from(counts, (count) => Math.min(1, count / enough));
    if (weights.links) served.links = await fitLinks(responses, irt, onnx, seededRandom(seed, 3), links);
    Object.assign(card, heldOut);
  }
  return { served, model, card, carried };
}

/** Restarts would dissolve an anchor's archetypes, so those are only refitted and added to. */
function findArchetypes(
  responses: Responses,
  data: PassPatterns,
  random: Random,
  { anchor, completed }: { anchor?: Mixture; completed(found: Mixture): Mixture },
): { mixture: Mixture; bic: MarksCard["bic"] } {
  const sample = sampleResponses(responses, MAX_STUDENTS_TO_SEARCH_ON, random);
  const searched = sample === responses ? data : passPatterns(sample);
  const bics = new Map<number, number>();
  const grown = growMixture(searched, random, anchor, bics);
  const best = fitToConvergence(data, anchor ? grown : splitAndMerge(searched, grown, random));
  const bic = Array.from(bics, ([classes, value]) => ({ classes, bic: Math.round(10 * value) / 10 }));
  return { mixture: inStableOrder(completed(smoothMixture(data, best)), anchor), bic };
}

function itemMessages({ items, students }: MarksModel): Message[] {
  if (students < FEW_STUDENTS) return [{ code: "few-students-with-marks", values: { students } }];
  const idsOf = (isOne: (item: IrtItem) => boolean): string[] => items.filter(isOne).map(({ id }) => id);
  const thin = idsOf((item) => item.students > 0 && item.students < FEW_STUDENTS);
  const reversed = idsOf(({ slope }) => slope < 0);
  const guessed = items.filter(({ guessing }) => guessing !== undefined);
  const messages: Message[] = [];
  if (thin.length > 0)
    messages.push({ code: "items-with-few-marks", values: { items: thin, fewerThan: FEW_STUDENTS } });
  const kept = idsOf(({ latestStudents, source }) => latestStudents === 0 && source === "anchor");
  if (kept.length > 0) messages.push({ code: "items-kept", values: { items: kept } });
  for (const from of ["earlierVersion", "family", "bank"] as const) {
    const unmarked = idsOf((item) => item.students === 0 && item.source === from);
    if (unmarked.length > 0) messages.push({ code: "items-borrowed", values: { items: unmarked, from } });
  }
  if (reversed.length > 0) messages.push({ code: "items-reversed", values: { items: reversed } });
  if (guessed.length > 0) {
    const chance = mean(guessed, ({ guessing }) => guessing) as number;
    messages.push({ code: "guessing-modelled", values: { items: guessed.length, chance } });
  }
  return messages;
}
