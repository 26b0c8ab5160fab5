/** What members say of students that they never saw, at every stage of an attempt and with or without marks. */
import { sum } from "d3-array";
import type { LabelledAttempt } from "../../core/attempt.ts";
import { extractFeatures } from "../../core/logs/attempt-features.ts";
import type { MemberPredictions, MemberRunner } from "../../core/logs/member-runner.ts";
import { clamp } from "../../core/maths.ts";
import { seededRandom } from "../../core/random.ts";
import { chunkAttempts } from "../../core/scorer.ts";
import type { TrainingData } from "./build-training-sets.ts";
import { cutAttempt, cutItems, marksSoFar } from "./unfinished.ts";

export interface Snapshot {
  /** Which of the training attempts it is. */
  attemptIndex: number;
  /** `whole` is the finished log with no marks. `marked` is that with marks, or marks alone. */
  kind: "whole" | "marked" | "items cut" | "attempt cut";
  attempt: LabelledAttempt;
  predictions: MemberPredictions;
  weight: number;
}

/** Enough to fit a few dozen weights. */
const MAX_STUDENTS = 8000;
/** Over all folds, attempts are cut short about so many times, or until the attempts that were cut held so many logs. */
const CUTS = { attempts: 4000, logs: 40_000 };

function rowsOfFold({ folds, heldOutFolds }: TrainingData, fold: number): number[] {
  return [...folds.keys()]
    .filter((attemptIndex) => folds[attemptIndex] === fold)
    .slice(0, Math.ceil(MAX_STUDENTS / heldOutFolds));
}

/** `stages`: finished attempts alone; also the unfinished ones that items need; or also those that ability and pacing need. */
export async function outOfFoldSnapshots(
  data: TrainingData,
  fold: number,
  runner: MemberRunner,
  stages: "finished" | "items" | "tests",
): Promise<Snapshot[]> {
  const { index, attempts, attemptFeatures, heldOutFolds } = data;
  const wholeTests = stages === "tests";
  const random = seededRandom(data.seed, 3, fold);
  const attemptIndexes = rowsOfFold(data, fold);
  const logs = sum(attemptIndexes, (row) => attemptFeatures[row].logs.length);
  const room = Math.min(CUTS.attempts / attemptIndexes.length, CUTS.logs / logs) / heldOutFolds;
  const cuts = clamp(Math.round(room), 1, wholeTests ? 5 : 2);
  const drafts = attemptIndexes.flatMap((attemptIndex) => {
    const whole = attempts[attemptIndex];
    const withMarks = (cut: LabelledAttempt): LabelledAttempt => ({ ...cut, marks: marksSoFar(whole, cut, random) });
    const own: Omit<Snapshot, "predictions">[] = [
      { attemptIndex, kind: "whole", attempt: { ...whole, marks: undefined }, weight: 1 },
    ];
    if (stages === "finished") return own;
    own.push({ attemptIndex, kind: "items cut", attempt: withMarks(cutItems(index, whole, random)), weight: 0.5 });
    if (!wholeTests && index.layout.items.every(({ closes }) => closes)) return own;
    for (let cut = 0; cut < cuts; cut++) {
      own.push({
        attemptIndex,
        kind: "attempt cut",
        attempt: withMarks(cutAttempt(whole, random)),
        weight: 1.5 / cuts,
      });
    }
    if (wholeTests && random() < 0.3) {
      const bare = { ...whole, covariates: undefined };
      own.push({
        attemptIndex,
        kind: "marked",
        attempt: { ...bare, events: [], marks: random() < 0.8 ? whole.marks : undefined },
        weight: 1,
      });
      if (whole.covariates) own.push({ attemptIndex, kind: "attempt cut", attempt: withMarks(bare), weight: 0.5 });
    }
    return own;
  });
  const snapshots: Snapshot[] = [];
  for (const slice of chunkAttempts(drafts.map(({ attempt }) => attempt))) {
    const own = drafts.slice(snapshots.length, snapshots.length + slice.length);
    const memberPredictions = await runner.run(
      own.map(({ kind, attemptIndex, attempt }) =>
        kind === "whole" ? attemptFeatures[attemptIndex] : extractFeatures(index, attempt),
      ),
    );
    snapshots.push(...own.map((draft, k) => ({ ...draft, predictions: memberPredictions[k] })));
  }
  const marked = snapshots.filter(({ kind, attemptIndex }) => kind === "whole" && attempts[attemptIndex].marks);
  return [
    ...snapshots,
    ...marked.map((snapshot): Snapshot => ({ ...snapshot, kind: "marked", attempt: attempts[snapshot.attemptIndex] })),
  ];
}
