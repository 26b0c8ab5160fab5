import type { Bundle } from "../../core/bundle.ts";
import type { MarksMatrix } from "../../core/marks/matrix.ts";
import type { MarksCard, MarksModel } from "../../core/marks/model.ts";
import type { OnProgress } from "../../core/progress.ts";

export interface MarksTrainingOptions {
  seed?: number;
  /** An earlier bundle, whose ability scale and archetype numbers are kept. */
  anchor?: Bundle;
  /** Fit IRT alone, in milliseconds: no archetypes, no blend and no held-out figures. */
  irtOnly?: boolean;
  onProgress?: OnProgress;
}

export interface TrainedMarksModel {
  model: MarksModel;
  graphs: Record<string, Uint8Array>;
  card: MarksCard;
}

export async function trainMarksModel(
  _matrix: MarksMatrix,
  _options: MarksTrainingOptions = {},
): Promise<TrainedMarksModel> {
  throw new Error("Not written yet.");
}
