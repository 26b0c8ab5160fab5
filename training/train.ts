import type { ActionKinds } from "../core/actions.ts";
import { hasLog, type LabelledAttempt, studentCount } from "../core/attempt.ts";
import type { Bundle } from "../core/bundle.ts";
import { checkedAttempt } from "../core/check-attempt.ts";
import { InputError } from "../core/errors.ts";
import { type Ignored, withoutIgnored } from "../core/logs/ignored.ts";
import { type MatrixItem, marksMatrix } from "../core/marks/matrix.ts";
import { scoreOmissions } from "../core/marks/omissions.ts";
import { wordMessage } from "../core/messages/index.ts";
import type { OnProgress } from "../core/progress.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { withWorkerPool } from "../runtime/worker-pool.ts";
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
  /** An earlier bundle, whose ability scale and archetype numbers are kept. */
  anchor?: Bundle;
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
 * @param cohort Attempts with what is known of how they turned out: marks, `ability` or `efficient`. Timed logs alone give a model of pace.
 * @param options See `TrainOptions`. All may be left out.
 * @returns The bundle, with its model card. `saveBundle` writes it to a folder.
 * @throws InputError where under 10 students have a log and an outcome, nothing varies, a mark is above its stated
 * maximum, an ignored action is in no log, or the anchor cannot be linked to. Also where the logs mix units of time, an
 * `ability` looks like a code for "missing", or only right answers have marks.
 * @example
 * const { attempts, items } = await readAttempts({ logs: ["logs.csv"], outcomes: "outcomes.csv" });
 * await saveBundle(await train(attempts, { items }), "model");
 */
export async function train(cohort: readonly LabelledAttempt[], options: TrainOptions = {}): Promise<Bundle> {
  const given = cohort.map(checkedAttempt);
  return withFitContext(given, options, async (base) => {
    const omissions = options.omittedAsZero ? fitOmissionRule(given, base.items) : undefined;
    const context = { ...base, omissions, findsStrategies: true };
    const attempts = given.map((attempt) => scoreOmissions(omissions, attempt));
    checkOutcomes(attempts);
    const fitted = await fitModels(attempts, context);
    const { marks, logs } = fitted;
    const unused = unusedInputs(attempts, logs?.model);
    return bundleOf(fitted, {
      students: studentCount(attempts),
      attempts: attempts.length,
      logs: logs && (await logsCard(attempts, { ...fitted, logs }, context)),
      marks: marks?.card,
      pacing: fitted.pace?.card,
      items: marks && itemTable(marks.model, given, context.items),
      observed: observeCohort(attempts, { items: context.items, marks: marks?.model, layout: logs?.model.layout }),
      unused: unused.map((message) => wordMessage(message)),
      messages: unused,
    });
  });
}

export async function withFitContext<T>(
  attempts: readonly LabelledAttempt[],
  options: TrainOptions,
  work: (context: FitContext) => Promise<T>,
): Promise<T> {
  const { network, anchor, seed = 1, onProgress = () => {} } = options;
  const { items } = marksMatrix(attempts, options.items);
  const ignored = ignoredBy(options, attempts);
  const actionKinds = checkedActionKinds(options.actionKinds, attempts);
  const runtime = await loadOnnxRuntime();
  return withWorkerPool(attempts.some(hasLog) ? options.threads : 1, (threads) =>
    work({ items, recipe: network ?? "blend", anchor, ignored, actionKinds, seed, runtime, threads, onProgress }),
  );
}

/** A misspelt name is refused: the user would believe that the action was left out. */
function ignoredBy(
  { ignoreActions = [], ignoreTimes }: TrainOptions,
  attempts: readonly LabelledAttempt[],
): Ignored | undefined {
  for (const action of ignoreActions) {
    if (
      attempts.some((attempt) => withoutIgnored(attempt, { actions: [action] }).events.length < attempt.events.length)
    )
      continue;
    throw new InputError(`No log has the action "${action}" to leave out.`);
  }
  if (ignoreActions.length === 0 && !ignoreTimes) return undefined;
  return { actions: ignoreActions.toSorted(), times: ignoreTimes || undefined };
}
