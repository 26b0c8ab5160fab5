/**
 * The models of marks beside mirt, poLCA, scikit-learn and LightGBM, on one thread.
 * usage: marks.ts DATA_FOLDER [--quick]   The folder holds matura/, pisa-us-maths/, ecpe/ and fractions/.
 * --quick leaves out the cross-validation and the simulated national cohort.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { max, mean, range } from "d3-array";
import { tabulateCurves } from "../core/marks/curves.ts";
import { markEvidence } from "../core/marks/evidence.ts";
import { isPass, type MarksMatrix, marksMatrix, selectStudents } from "../core/marks/matrix.ts";
import { MARKS_GRAPH } from "../core/marks/model.ts";
import { posteriorFromMarks, standardError } from "../core/marks/posterior.ts";
import { createMarksScorer } from "../core/marks/scorer.ts";
import { seededRandom } from "../core/random.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { correlation } from "../training/evaluation/figures.ts";
import { fitComparedModels } from "../training/marks/compared-models.ts";
import { passPatterns } from "../training/marks/mixture-em.ts";
import { fitMixture } from "../training/marks/mixture-search.ts";
import { encodeResponses, inCanonicalOrder } from "../training/marks/responses.ts";
import { type TrainedMarksModel, trainMarksModel } from "../training/marks/train.ts";
import { simulateTest } from "../training/simulate/simulate.ts";
import { LOG_LOSS, printComparison } from "./margin.ts";
import { type CaseId, peerPredictions, type Row, runPeer } from "./run-peer.ts";
import { printRow, timed } from "./table.ts";

const CLASSES = 12;

const [data] = process.argv.slice(2).filter((argument) => argument !== "--quick");
const runtime = await loadOnnxRuntime();

const readRows = (name: string, file: string): Row[] => parse(readFileSync(join(data, name, file)), { columns: true });

function readMarks(name: string): MarksMatrix {
  const marksOf = (cells: Record<string, string>): Record<string, number> =>
    Object.fromEntries(Object.entries(cells).flatMap(([id, cell]) => (cell ? [[id, Number(cell)]] : [])));
  return marksMatrix(readRows(name, "marks.csv").map(({ student, ...cells }) => ({ student, marks: marksOf(cells) })));
}

/** Cross-validates every model that `workings evaluate` compares, and returns the served one's chance of each pass. */
async function heldOutPasses(
  matrix: MarksMatrix,
  folds: Row[],
): Promise<{ models: number; cases: (CaseId & { passed: number; chance: number })[] }> {
  const foldOf = new Map(folds.map(({ student, fold }) => [student, fold]));
  const cases = [];
  let models = 0;
  for (const fold of new Set(foldOf.values())) {
    const [train, test] = [false, true].map((held) =>
      selectStudents(
        matrix,
        range(matrix.students.length).filter((row) => (foldOf.get(matrix.students[row]) === fold) === held),
      ),
    );
    const predictions: Float32Array[] = [];
    for (const model of await fitComparedModels(train, 1)) predictions.push(await model.predict(test));
    models = predictions.length;
    for (const [cell, chance] of predictions[models - 1].entries()) {
      const student = test.students[Math.floor(cell / test.items.length)];
      const { id, max } = test.items[cell % test.items.length];
      cases.push({ student, item: id, passed: Number(isPass(test.marks[cell], max)), chance });
    }
  }
  return { models, cases };
}

/** Each item's chances and the archetype, which mirt's scores do not include. */
async function predictItems({ model, graphs }: TrainedMarksModel, matrix: MarksMatrix): Promise<void> {
  const { predictEach } = await createMarksScorer(model, graphs[MARKS_GRAPH], runtime);
  const evidence = matrix.students.map((student, row) =>
    model.items.flatMap((_, item) => {
      const mark = matrix.marks[row * matrix.items.length + item];
      return Number.isNaN(mark) ? [] : markEvidence(model.items, item, mark, student);
    }),
  );
  await predictEach(evidence);
}

function abilitiesOf({ model }: TrainedMarksModel, matrix: MarksMatrix): { ability: number; se: number }[] {
  const curves = tabulateCurves(model);
  return matrix.students.map((_, row) => {
    const posterior = posteriorFromMarks(curves, matrix.marks.subarray(row * matrix.items.length));
    return { ability: posterior.mean, se: standardError(model, posterior) };
  });
}

const seconds = (value: number): string => `${value.toFixed(2)} CPU s`;
const beside = (ours: number, peer?: Row): string =>
  `${seconds(ours)}${peer ? ` (${(Number(peer.cpuSeconds) / ours).toFixed(1)}x)` : ""}`;
const secondsOf = (peer: Row): string => seconds(Number(peer.cpuSeconds));

for (const [name, target] of Object.entries({ matura: "r ≥ 0.999, SE within 0.01", "pisa-us-maths": "r ≥ 0.995" })) {
  const matrix = readMarks(name);
  const fitted = await timed(() => trainMarksModel(matrix, { irtOnly: true }));
  const { result, cpuSeconds } = await timed(() => abilitiesOf(fitted.result, matrix));
  const predicted = await timed(() => predictItems(fitted.result, matrix));
  const mirt = runPeer("mirt.R", join(data, name));
  if (mirt.length > 0) {
    const rowOf = new Map(matrix.students.map((student, row) => [student, row]));
    const ours = mirt.map(({ student }) => result[rowOf.get(student) as number]);
    const r = correlation(
      ours.map(({ ability }) => ability),
      mirt.map(({ ability }) => Number(ability)),
    );
    const gaps = ours.map(({ se }, row) => Math.abs(se - Number(mirt[row].se)));
    printRow(
      `Ability against mirt's, ${name}`,
      `r ${r.toFixed(5)}; SE gap ${mean(gaps)?.toFixed(4)} on average, ${max(gaps)?.toFixed(4)} at most`,
      "",
      target,
    );
  }
  if (name !== "matura") continue;
  printRow(
    "IRT fit and abilities, matura, first call",
    `${beside(fitted.cpuSeconds + cpuSeconds, mirt[0])}; predicting every item adds ${seconds(predicted.cpuSeconds)}`,
    mirt[0] && `mirt ${secondsOf(mirt[0])}`,
    "≥ 10x",
  );
  const mixture = await timed(() =>
    fitMixture(passPatterns(inCanonicalOrder(encodeResponses(matrix))), CLASSES, seededRandom(1)),
  );
  const [polca] = runPeer("polca.R", join(data, name), String(CLASSES));
  printRow(
    `${CLASSES}-class mixture, matura`,
    `log likelihood ${mixture.result.logLikelihood.toFixed(1)}, ${beside(mixture.cpuSeconds, polca)}`,
    polca && `poLCA ${Number(polca.logLikelihood).toFixed(1)}, ${secondsOf(polca)}`,
    "≥ -193,546, ≥ 20x",
  );
}

if (!process.argv.includes("--quick")) {
  for (const [name, target] of Object.entries({
    matura: "below the peer, toward 0.462",
    ecpe: "below the peer",
    fractions: "below the peer",
  })) {
    const matrix = readMarks(name);
    const { result, cpuSeconds } = await timed(() => heldOutPasses(matrix, readRows(name, "folds.csv")));
    const { models, cases } = result;
    const heldOut = {
      students: cases.map(({ student }) => student),
      truth: cases.map(({ passed }) => passed),
      ours: cases.map(({ chance }) => chance),
      peers: peerPredictions(cases, "marks.py", join(data, name)),
    };
    printComparison(`Each pass from the other marks, ${name}`, LOG_LOSS, heldOut, target);
    if (name !== "matura") continue;
    const [baselines] = runPeer("marks.py", join(data, name), "--time");
    printRow(
      "Cross-validating the models of marks, matura",
      `${beside(cpuSeconds, baselines)} for ${models}`,
      baselines && `scikit-learn ${secondsOf(baselines)} for ${baselines.models}`,
      "≥ 2x",
    );
  }
  const test = simulateTest({ items: 30, minutes: Number.POSITIVE_INFINITY });
  const cohort = marksMatrix(
    range(120_000).map((index) => ({ student: `S${index}`, marks: test.student(index).attempt.marks })),
  );
  for (const students of [30, 2000, 120_000]) {
    const matrix = selectStudents(cohort, range(students));
    const trained = await timed(() => trainMarksModel(matrix, { runtime }));
    const scored = await timed(async () => {
      await predictItems(trained.result, matrix);
      return abilitiesOf(trained.result, matrix);
    });
    printRow(
      `Train, then score, ${students} simulated students x 30 marks`,
      `${seconds(trained.cpuSeconds)}, ${seconds(scored.cpuSeconds)}`,
    );
  }
}
