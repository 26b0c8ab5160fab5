import type { ActionKinds } from "../core/actions.ts";
import { hasLog, type LabelledAttempt, studentCount } from "../core/attempt.ts";
import type { BankItem } from "../core/bank/item.ts";
import type { Bundle } from "../core/bundle.ts";
import { checkedAttempt } from "../core/check-attempt.ts";
import { InputError } from "../core/errors.ts";
import { type Ignored, withoutIgnored } from "../core/logs/ignored.ts";
import type { MatrixItem } from "../core/marks/matrix.ts";
import { scoreOmissions } from "../core/marks/omissions.ts";
import { type Message, wordMessage } from "../core/messages/index.ts";
import type { OnProgress } from "../core/progress.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { withWorkerPool } from "../runtime/worker-pool.ts";
import type { ParameterScale } from "./bank/import-parameters.ts";
import { currentBank, trainingItems, withParameters } from "./bank/training-bank.ts";
import { type ChangedInTraining, usableWork } from "./bank/usable-work.ts";
import { itemTable } from "./card/item-table.ts";
import { logsCard } from "./card/logs-card.ts";
import { unusedInputs } from "./card/unused.ts";
import { checkOutcomes } from "./check-cohort.ts";
import { bundleOf, type FitContext, fitModels } from "./fit-models.ts";
import { observeCohort } from "./inspect/observe.ts";
import type { StudyNetwork } from "./logs/networks.ts";
import { fitOmissionRule } from "./marks/blanks.ts";
import { checkedActionKinds } from "./pace/action-kinds.ts";

export interface TrainOptions {
  /** Items' maxima, topics, families and numbers of options, where known. Any other item is out of the highest mark seen. */
  items?: readonly MatrixItem[];
  /** One of the PISA study's networks, in place of the blend. */
  network?: StudyNetwork;
  /**
   * Every item that the model should know, marked or not. Only work on an item's current version trains it, and IRT
   * parameters in the rows are imported. The bundle keeps it. By default it is the anchor's.
   */
  bank?: readonly BankItem[];
  /** How the bank's IRT parameters are to be read, where they are not logistic and for students with mean 0 and SD 1. */
  parameterScale?: ParameterScale;
  /**
   * An earlier bundle. Its scale, items and archetype numbers are kept, and what it knew of each item is added to.
   * `omittedAsZero`, `ignoreActions`, `ignoreTimes` and `actionKinds` are its by default.
   */
  anchor?: Bundle;
  /** Items that have changed or leaked. They do not hold the scale, and the work on them is left out, or that which `exclude` picks. */
  changed?: readonly ChangedInTraining[];
  /** Scores an item that a student skipped as 0. One not reached stays missing. By default both are missing. Scoring keeps the rule. */
  omittedAsZero?: boolean;
  /** Actions that no model may read, each by its name or its first parts: `tool` stands for `tool:hint` too. */
  ignoreActions?: readonly string[];
  /** Which actions are work on the item, use of a tool or handling of the player, named as above. By default their names decide. */
  actionKinds?: ActionKinds;
  /** Leaves every time out, so that no estimate can depend on a student's pace. */
  ignoreTimes?: boolean;
  /** The same attempts and seed give the same bundle, on any number of threads. 1 by default. */
  seed?: number;
  /** One for each core by default. */
  threads?: number;
  onProgress?: OnProgress;
}

/**
 * Builds the strongest model that the attempts support.
 *
 * @param cohort Attempts with what is known of how they turned out: marks, `ability` or `efficient`. Timed logs
 * alone give a model of pace. It may be empty where the bank has IRT parameters.
 * @param options See `TrainOptions`. All may be left out.
 * @returns The bundle, with its model card. `saveBundle` writes it to a folder.
 * @throws InputError where under 10 students have a log and an outcome, nothing varies, a mark is above its stated
 * maximum, an ignored action or a changed item is unknown, imported parameters do not suit their scale, or the anchor
 * cannot be linked to. Also where the logs mix units of time, an
 * `ability` looks like a code for "missing", or only right answers have marks.
 * @example
 * const { attempts, items } = await readAttempts({ logs: ["logs.csv"], outcomes: "outcomes.csv" });
 * await saveBundle(await train(attempts, { items }), "model");
 */
export async function train(cohort: readonly LabelledAttempt[], options: TrainOptions = {}): Promise<Bundle> {
  const given = cohort.map(checkedAttempt);
  return withFitContext(given, options, async (base, notes) => {
    const { omittedAsZero = options.anchor?.manifest.marks?.omissions !== undefined } = options;
    const omissions = omittedAsZero ? fitOmissionRule(given, base.items) : undefined;
    const context = { ...base, omissions, findsStrategies: true };
    const scored = given.map((attempt) => scoreOmissions(omissions, attempt));
    const attempts = scored.map(context.usable);
    checkOutcomes(attempts);
    const fitted = await fitModels(scored, context);
    const { marks, logs } = fitted;
    const unused = [...notes, ...unusedInputs(attempts, logs?.model)];
    if (options.anchor?.manifest.logs?.layout.items.length && !logs?.model.layout.items.length)
      unused.push({ code: "log-models-dropped", values: {} });
    return bundleOf(fitted, {
      students: studentCount(attempts),
      attempts: attempts.length,
      logs: logs && (await logsCard(attempts, { ...fitted, logs }, context)),
      marks: marks?.card,
      pacing: fitted.pace?.card,
      observed: observeCohort(attempts, { ...context, marks: marks?.model, layout: logs?.model.layout }),
      items: marks && itemTable(marks.model, given.map(context.usable), context.items),
      unused: unused.map((message) => wordMessage(message)),
      messages: unused,
    });
  });
}

/** `notes` say what was imported, and what work is left out. */
export async function withFitContext<T>(
  attempts: readonly LabelledAttempt[],
  options: TrainOptions,
  work: (context: FitContext, notes: Message[]) => Promise<T>,
): Promise<T> {
  const { network, anchor, seed = 1, onProgress = () => {} } = options;
  const rows = currentBank(attempts, options.bank, anchor?.manifest);
  const { bank, marks: earlierMarks, messages } = withParameters(rows, options.parameterScale, anchor?.manifest);
  const {
    usable,
    edited,
    messages: leftOut,
  } = usableWork(attempts, bank, options.changed, { bank: anchor?.manifest.bank, marks: earlierMarks });
  const items = trainingItems(attempts.map(usable), options.items, bank, earlierMarks);
  const ofBank = { items, bank: bank.length > 0 ? bank : undefined, earlierMarks, usable, edited };
  const earlierRules = anchor?.manifest.logs?.layout ?? anchor?.manifest.pace;
  const ignored = ignoredBy(options, attempts, earlierRules?.ignored);
  const actionKinds = checkedActionKinds(options.actionKinds, attempts) ?? earlierRules?.actionKinds;
  const runtime = await loadOnnxRuntime();
  const context = { ...ofBank, recipe: network ?? ("blend" as const), anchor, ignored, actionKinds, seed, runtime };
  return withWorkerPool(
    attempts.some(hasLog) ? options.threads : 1,
    (threads) => work({ ...context, threads, onProgress }, [...messages, ...leftOut]),
    true,
  );
}

/** A misspelt name is refused: the user would believe that the action was left out. What is not stated is as in the anchor. */
function ignoredBy(
  options: TrainOptions,
  attempts: readonly LabelledAttempt[],
  earlier?: Ignored,
): Ignored | undefined {
  const { ignoreActions = earlier?.actions ?? [], ignoreTimes = earlier?.times } = options;
  for (const action of options.ignoreActions ?? []) {
    if (
      attempts.some((attempt) => withoutIgnored(attempt, { actions: [action] }).events.length < attempt.events.length)
    )
      continue;
    throw new InputError(`No log has the action "${action}" to leave out.`);
  }
  if (ignoreActions.length === 0 && !ignoreTimes) return undefined;
  return { actions: ignoreActions.toSorted(), times: ignoreTimes || undefined };
}
