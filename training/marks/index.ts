export { withOmittedAsZero } from "./blanks.ts";
export { evaluateMarks, type MarksEvaluation, type MarksEvaluationOptions } from "./evaluate.ts";
export { analyseItems, type ItemAnalysisOptions, type ItemRow } from "./item-analysis.ts";
export { type MarksTrainingOptions, type TrainedMarksModel, trainMarksModel } from "./train.ts";
