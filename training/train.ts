import type { LabelledAttempt } from "../core/attempt.ts";
import { type Bundle, createBundle } from "../core/bundle.ts";
import { type MatrixItem, marksMatrix } from "../core/marks/matrix.ts";
import type { OnProgress } from "../core/progress.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { withThreads } from "../runtime/threads.ts";
import { logsCard } from "./card/logs-card.ts";
import { type Fitting, fitModels } from "./fit-models.ts";
import type { StudyNetwork } from "./logs/networks.ts";

export interface TrainOptions {
  /** Items' maxima and topics, where known. Any other item is out of the highest mark seen. */
  items?: readonly MatrixItem[];
  /** One of the PISA study's networks, in place of the blend. */
  network?: StudyNetwork;
  /** An earlier bundle, whose ability scale and archetype numbers are kept. */
  anchor?: Bundle;
  /** The same attempts and seed give the same bundle, on any number of threads. 1 by default. */
  seed?: number;
  /** One for each core by default. */
  threads?: number;
  onProgress?: OnProgress;
}

/**
 * Builds the strongest model that the attempts support.
 *
 * @example
 * const { attempts, items } = await readAttempts({ logs: ["logs.csv"], outcomes: "outcomes.csv" });
 * await saveBundle(await train(attempts, { items }), "model");
 */
export function train(attempts: readonly LabelledAttempt[], options: TrainOptions = {}): Promise<Bundle> {
  return withFitting(attempts, options, async (fitting) => {
    const { marks, logs } = await fitModels(attempts, fitting);
    const card = {
      students: new Set(attempts.map(({ student }) => student)).size,
      attempts: attempts.length,
      logs: logs && (await logsCard(attempts, logs, marks, fitting)),
      marks: marks?.card,
    };
    return createBundle({ logs: logs?.model, marks: marks?.model, card }, { ...marks?.graphs, ...logs?.graphs });
  });
}

export async function withFitting<T>(
  attempts: readonly LabelledAttempt[],
  { items: known, network, anchor, seed = 1, threads: count, onProgress = () => {} }: TrainOptions,
  work: (fitting: Fitting) => Promise<T>,
): Promise<T> {
  const { items } = marksMatrix(attempts, known);
  const runtime = await loadOnnxRuntime();
  const hasLogs = attempts.some(({ events }) => events.length > 0);
  return withThreads(hasLogs ? count : 1, (threads) =>
    work({ items, recipe: network ?? "blend", anchor, seed, runtime, threads, onProgress }),
  );
}
