import type { Bundle, Manifest } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import { compareModels, type ModelComparison } from "../evaluation/compare.ts";
import { type TrainOptions, train } from "../train.ts";
import { holdOutNewStudents, withInputsOf } from "./candidate-data.ts";
import { planChanges, withEdits, withoutChanged } from "./named-items.ts";
import type { ModelServer } from "./server.ts";

export interface RetrainOptions extends Omit<TrainOptions, "items" | "bank" | "anchor" | "changed"> {
  /** Trains and compares, and changes nothing on the server: it goes by the checks that have already been made. */
  dryRun?: boolean;
}

export interface Retraining {
  /** The bank whose model it is. For a single test, it has the test's name. */
  bank: string;
  candidate: Bundle;
  /** Absent where there was no model to compare with. */
  comparison?: ModelComparison;
  published: boolean;
}

/**
 * Trains a model on all of a bank's attempts on the server, and publishes it if it is no worse than the current one on
 * students whom neither has seen. It keeps the current model's scale, and reads the same covariates. A first model is
 * published with no comparison, and reads no covariates.
 *
 * @param server A client with an API key.
 * @param of A test stands for its whole bank.
 * @param options Those of `train`, and `dryRun`.
 * @throws InputError where under 40 students have marks since the current model was published, the scale cannot be kept,
 * or `train` refuses. ApiError `conflict` where another model was published meanwhile.
 * @example
 * const { published, comparison } = await retrain(client, { bank: "maths" });
 */
export async function retrain(
  server: ModelServer,
  of: { test: string } | { bank: string },
  { dryRun, ...options }: RetrainOptions = {},
): Promise<Retraining> {
  const { bank: name, current: currentId, published: standing } = await server.listModels(of);
  options.onProgress?.("Fetching the attempts", 0, 1);
  const attempts = await Array.fromAsync(server.exportAttempts({ bank: name }));
  const { items: bank } = await server.readBank(name);
  const publication = standing.findLast(({ model }) => model === currentId);
  let candidate: Bundle;
  let comparison: ModelComparison | undefined;
  if (publication) {
    const current = await server.readModel(publication.model);
    const { training, heldOut } = holdOutNewStudents(
      attempts.map((attempt) => withInputsOf(current.manifest, attempt)),
      publication.publishedAt,
      options.seed ?? 1,
    );
    // A leak that the server had yet to look for would be learnt as an easy item, and never be named.
    const { changed } = await (dryRun ? server.readCheck({ bank: name }) : server.checkModel({ bank: name }));
    const { changes, edits } = planChanges(changed, current.manifest, bank, training);
    candidate = await withEdits(await train(training, { ...options, bank, anchor: current, changed: changes }), edits);
    checkSameScale(current.manifest, candidate.manifest);
    options.onProgress?.("Comparing with the current model", 0, 1);
    const judged = heldOut.map((attempt) => withoutChanged(attempt, changes));
    comparison = await compareModels(judged, { current, candidate, bank, changed });
  } else {
    const withoutCovariates = attempts.map((attempt) => ({ ...attempt, covariates: undefined }));
    candidate = await train(withoutCovariates, { ...options, bank });
  }
  const published = !dryRun && comparison?.noWorse !== false;
  if (published) await server.publishModel({ bank: name }, candidate, { ifCurrent: currentId ?? null });
  return { bank: name, candidate, comparison, published };
}

function checkSameScale(current: Manifest, candidate: Manifest): void {
  const scaleOf = ({ logs, marks }: Manifest): string | undefined => (logs?.ability ?? marks)?.scaleId;
  if (scaleOf(current) === undefined || scaleOf(current) === scaleOf(candidate)) return;
  throw new InputError(
    "The attempts cannot keep the current model's scale, so nothing was published. A model of an outside measure needs each attempt's `ability` on the server.",
  );
}
