export { abilityEstimate, archetypeEstimate, itemEstimates, nextStep } from "./estimates.ts";
export { type Evidence, evidenceFromAttempts, evidenceFromMatrix } from "./evidence.ts";
export { type MarksMatrix, type MatrixItem, marksMatrix } from "./matrix.ts";
export type { Archetype, Archetypes, IrtItem, MarksCard, MarksModel } from "./model.ts";
export { createMarksScorer, type MarksScorer, type MarksScores } from "./scorer.ts";
