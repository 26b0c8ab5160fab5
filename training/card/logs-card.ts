/** The part of a model card that is about logs. */

import { mean, shuffler } from "d3-array";
import { MIN_ITEMS_FOR_THETA } from "../../core/assemble.ts";
import { hasLog, hasMarks, type LabelledAttempt } from "../../core/attempt.ts";
import { isInputError } from "../../core/errors.ts";
import type { LogFigures } from "../../core/figures.ts";
import { indexLayout } from "../../core/logs/layout.ts";
import type { LogModel } from "../../core/logs/model.ts";
import type { MarksModel } from "../../core/marks/model.ts";
import { clamp } from "../../core/maths.ts";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import type { AnswerLeak, LogsCard } from "../../core/model-card.ts";
import { ownValue } from "../../core/own-value.ts";
import { seededRandom } from "../../core/random.ts";
import { createScorer, openModels } from "../../core/scorer.ts";
import { addPredictions, noPredictions, type Predictions } from "../evaluation/predictions.ts";
import { figuresOf, summariseEvaluation } from "../evaluation/summarise.ts";
import { bundleOf, type FitContext, type FittedModels, fitModels } from "../fit-models.ts";
import type { FittedLogModel } from "../logs/fit-log-model.ts";
import { findAnswerLeaks, hideAnswerLeaks, type SuspectedLeak } from "./answer-leaks.ts";
import { covariateUse } from "./covariates.ts";
import { scriptedBehaviour } from "./scripted-behaviour.ts";
import { itemVariability } from "./variability.ts";

type FittedWithLogs = FittedModels & { logs: FittedLogModel };

/** Attempts that scripted behaviour and covariates are tried on, unless they hold more events than this. */
const SAMPLE = { attempts: 200, events: 20_000 };
/** Every item that gives its answer away is named, and so many are fitted again with it hidden. */
const MAX_MEASURED_LEAKS = 50;

export async function logsCard(
  attempts: readonly LabelledAttempt[],
  fitted: FittedWithLogs,
  context: FitContext,
): Promise<LogsCard> {
  context.onProgress("Writing the model card", 0, 1);
  const { logs, marks } = fitted;
  const heldOut = summariseEvaluation(await heldOutPredictions(fitted, context));
  const logged = logs.model.layout.items.map(({ id }) => id);
  return {
    events: attempts.reduce((total, { events }) => total + events.length, 0),
    heldOut,
    items: itemVariability(attempts, logged).filter(({ students }) => students > 0),
    thinItems: marks && logged.length > 0 ? thinItems(logs.model, marks.model) : [],
    giveaways: await measureAnswerLeaks(attempts, logs.model, heldOut, context),
    ...(await sensitivity(fitted, context)),
  };
}

async function heldOutPredictions(fitted: FittedWithLogs, { runtime }: FitContext): Promise<Predictions> {
  const models = await openModels(await bundleOf({ ...fitted, strategies: undefined }), runtime);
  const { attempts, memberPredictions, folds } = fitted.logs.heldOut;
  const predictions = noPredictions();
  await addPredictions(predictions, models, attempts, memberPredictions, folds).finally(models.release);
  return predictions;
}

/** What moves the served model's estimates, other than how well a student does. */
async function sensitivity(
  fitted: FittedWithLogs,
  { runtime, seed }: FitContext,
): Promise<Pick<LogsCard, "scripted" | "covariates">> {
  const { model, heldOut } = fitted.logs;
  const shuffled = shuffler(seededRandom(seed, 7))(heldOut.attempts.slice());
  const sample = shuffled.slice(
    0,
    clamp(SAMPLE.events / (mean(shuffled, ({ events }) => events.length) || 1), 30, SAMPLE.attempts),
  );
  const marks = fitted.marks?.model;
  const sd = model.ability?.sd ?? (marks && marks.items.length >= MIN_ITEMS_FOR_THETA ? marks.ability.sd : undefined);
  const scorer = await createScorer(await bundleOf({ ...fitted, strategies: undefined }), runtime);
  try {
    return {
      scripted: sd && sample.some(hasLog) ? await scriptedBehaviour(scorer, indexLayout(model.layout), sample, sd) : [],
      covariates: await covariateUse(
        scorer,
        model.layout.covariates.map(({ name }) => name),
        sample,
        seed,
      ),
    };
  } finally {
    await scorer.release();
  }
}

function thinItems({ layout, items }: LogModel, marks: MarksModel): LogsCard["thinItems"] {
  const headOf = new Map(items?.heads.map((head) => [head.marked, head]));
  const visited = new Set(layout.items.filter(({ visitors }) => visitors > 0).map(({ id }) => id));
  return marks.items.flatMap(({ id }, marked) => {
    const head = headOf.get(marked);
    if (head && !head.uninformative) return [];
    const logged = visited.has(id);
    const code = head ? "item-log-no-better-than-flat" : logged ? "item-marks-too-alike" : "item-without-logs";
    const message: Message = { code, values: {} };
    return [{ item: id, reason: wordMessage(message), ...message }];
  });
}

async function measureAnswerLeaks(
  attempts: readonly LabelledAttempt[],
  model: LogModel,
  figures: LogFigures,
  context: FitContext,
): Promise<AnswerLeak[]> {
  const index = indexLayout(model.layout);
  const learnt = new Set(model.items?.heads.map(({ logged }) => model.layout.items[logged].id));
  const found = findAnswerLeaks(index, attempts, context.items).filter(({ item }) => learnt.has(item));
  if (found.length === 0) return [];
  const judgedOn = ({ item }: SuspectedLeak): number => ownValue(figures.items, item)?.count ?? 0;
  const measured = found.toSorted((a, b) => judgedOn(b) - judgedOn(a)).slice(0, MAX_MEASURED_LEAKS);
  const suspects = new Map(measured.map((suspect) => [suspect.item, suspect]));
  const items = context.items.filter(({ id }) => suspects.has(id));
  const hidden = attempts
    .map((attempt) => hideAnswerLeaks(index, attempt, suspects))
    .filter((attempt) => hasLog(attempt) || hasMarks(attempt));
  const refitContext: FitContext = {
    ...context,
    items,
    recipe: "linear",
    irtOnly: true,
    findsStrategies: false,
    anchor: undefined,
    omissions: undefined,
    onProgress: () => {},
  };
  // With the answers hidden there may be nothing left to learn from, which is chance.
  const refitted = await fitModels(hidden, refitContext).catch((error): FittedModels => {
    if (isInputError(error)) return {};
    throw error;
  });
  const without =
    refitted.logs && figuresOf(await heldOutPredictions({ ...refitted, logs: refitted.logs }, refitContext));
  return found.map(({ families: _, answers: __, ...suspect }) => ({
    ...suspect,
    aucWith: ownValue(figures.items, suspect.item)?.linear.auc ?? Number.NaN,
    aucWithout: suspects.has(suspect.item) ? (ownValue(without?.items, suspect.item)?.linear.auc ?? 0.5) : Number.NaN,
  }));
}
