/**
 * The models of marks beside mirt, poLCA and scikit-learn, on one thread.
 * usage: marks.ts DATA_FOLDER [--quick]   The folder holds matura/, pisa-us-maths/, ecpe/ and fractions/.
 * --quick leaves out the cross-validation and the simulated national cohort.
 */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { max, mean, range } from "d3-array";
import { markEvidence } from "../core/marks/evidence.ts";
import { type MarksMatrix, marksMatrix, selectStudents } from "../core/marks/matrix.ts";
import { MARKS_GRAPH } from "../core/marks/model.ts";
import { posteriorFromMarks, standardError } from "../core/marks/posterior.ts";
import { createMarksScorer } from "../core/marks/scorer.ts";
import { seededRandom } from "../core/random.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { correlation } from "../training/evaluation/figures.ts";
import { evaluateMarks } from "../training/marks/evaluate.ts";
import { passPatterns } from "../training/marks/mixture-em.ts";
import { fitMixture } from "../training/marks/mixture-search.ts";
import { encodeResponses, inCanonicalOrder } from "../training/marks/responses.ts";
import { type TrainedMarksModel, trainMarksModel } from "../training/marks/train.ts";
import { simulateTest } from "../training/simulate/simulate.ts";
import { printRow, timed } from "./table.ts";

const [data] = process.argv.slice(2).filter((argument) => argument !== "--quick");
const runtime = await loadOnnxRuntime();

const readRows = (name: string, file: string): Record<string, string>[] =>
  parse(readFileSync(join(data, name, file)), { columns: true });

function readMarks(name: string): MarksMatrix {
  const marksOf = (cells: Record<string, string>): Record<string, number> =>
    Object.fromEntries(Object.entries(cells).flatMap(([id, cell]) => (cell ? [[id, Number(cell)]] : [])));
  return marksMatrix(readRows(name, "marks.csv").map(({ student, ...cells }) => ({ student, marks: marksOf(cells) })));
}

function runPeer(program: string | undefined, script: string, name: string): string {
  const options = {
    encoding: "utf8",
    env: { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" },
  } as const;
  return program ? execFileSync(program, [join(import.meta.dirname, "peers", script), join(data, name)], options) : "";
}

/** Everything that a student's estimate takes from the marks. Returns their abilities. */
async function score(
  { model, graphs }: TrainedMarksModel,
  matrix: MarksMatrix,
): Promise<{ ability: number; se: number }[]> {
  const { curves, predictEach } = await createMarksScorer(model, graphs[MARKS_GRAPH], runtime);
  const evidence = matrix.students.map((student, row) =>
    model.items.flatMap((_, item) => {
      const mark = matrix.marks[row * matrix.items.length + item];
      return Number.isNaN(mark) ? [] : markEvidence(model.items, item, mark, student);
    }),
  );
  await predictEach(evidence);
  return matrix.students.map((_, row) => {
    const posterior = posteriorFromMarks(curves, matrix.marks.subarray(row * matrix.items.length));
    return { ability: posterior.mean, se: standardError(model, posterior) };
  });
}

const seconds = (value: number): string => `${value.toFixed(2)} CPU s`;
const beside = (ours: number, peer: number): string =>
  `${seconds(ours)}${peer ? ` (${(peer / ours).toFixed(0)}x)` : ""}`;

const inR = runPeer(process.env.RSCRIPT, "marks.R", "matura");
const [, mirtFit, mirtScores] = (/fit ([\d.]+) CPU s, EAP ([\d.]+)/.exec(inR) ?? []).map(Number);
const [, polcaLikelihood, polcaSeconds] = (/12 classes.*likelihood (-[\d.]+),.* ([\d.]+) CPU s/.exec(inR) ?? []).map(
  Number,
);

for (const [name, target] of Object.entries({ matura: "r ≥ 0.999, SE within 0.01", "pisa-us-maths": "r ≥ 0.995" })) {
  const matrix = readMarks(name);
  const { result, cpuSeconds } = await timed(async () =>
    score(await trainMarksModel(matrix, { irtOnly: true }), matrix),
  );
  const mirt = readRows(name, "mirt-ability.csv");
  const rows = range(mirt.length).filter((row) => Number(mirt[row].se) > 0);
  const r = correlation(
    rows.map((row) => result[row].ability),
    rows.map((row) => Number(mirt[row].ability)),
  );
  const gaps = rows.map((row) => Math.abs(result[row].se - Number(mirt[row].se)));
  printRow(
    `Ability against mirt's, ${name}`,
    `r ${r.toFixed(5)}; SE gap ${mean(gaps)?.toFixed(4)} on average, ${max(gaps)?.toFixed(4)} at most`,
    "",
    target,
  );
  if (name !== "matura") continue;
  printRow(
    "IRT fit and scores, matura, first call",
    beside(cpuSeconds, mirtFit + mirtScores),
    inR && `mirt ${seconds(mirtFit + mirtScores)}`,
    "≥ 10x",
  );
  const mixture = await timed(() =>
    fitMixture(passPatterns(inCanonicalOrder(encodeResponses(matrix))), 12, seededRandom(1)),
  );
  printRow(
    "12-class mixture, matura",
    `log likelihood ${mixture.result.logLikelihood.toFixed(1)}, ${beside(mixture.cpuSeconds, polcaSeconds)}`,
    inR && `poLCA ${polcaLikelihood.toFixed(1)}, ${seconds(polcaSeconds)}`,
    "≥ -193,546, ≥ 20x",
  );
}

if (!process.argv.includes("--quick")) {
  for (const [name, target] of Object.entries({
    matura: "< 0.4696, toward 0.462",
    ecpe: "< 0.5083",
    fractions: "< 0.3507",
  })) {
    const matrix = readMarks(name);
    const foldOf = new Map(readRows(name, "folds.csv").map(({ student, fold }) => [student, Number(fold)]));
    const of = Int32Array.from(matrix.students, (student) => foldOf.get(student) as number);
    const { result, cpuSeconds } = await timed(() => evaluateMarks(matrix, { folds: { of, count: new Set(of).size } }));
    const peers = [...runPeer(process.env.PYTHON, "marks.py", name).matchAll(/log loss ([\d.]+).* ([\d.]+) CPU s/g)];
    const peerSeconds = peers.reduce((total, match) => total + Number(match[2]), 0);
    printRow(
      `Log loss of each pass, ${name}, and the whole comparison's time`,
      `${result.models.at(-1)?.logLoss.toFixed(4)}, ${seconds(cpuSeconds)} for ${result.models.length} models`,
      peers.length > 0
        ? `scikit-learn ${Math.min(...peers.map((match) => Number(match[1]))).toFixed(4)}, ${seconds(peerSeconds)} for ${peers.length}`
        : "",
      target,
    );
  }
  const test = simulateTest({ items: 30, minutes: Number.POSITIVE_INFINITY });
  const cohort = marksMatrix(
    range(120_000).map((index) => ({ student: `S${index}`, marks: test.student(index).attempt.marks })),
  );
  for (const students of [30, 2000, 120_000]) {
    const matrix = selectStudents(cohort, range(students));
    const trained = await timed(() => trainMarksModel(matrix, { runtime }));
    const scored = await timed(() => score(trained.result, matrix));
    printRow(
      `Train, then score, ${students} simulated students x 30 marks`,
      `${seconds(trained.cpuSeconds)}, ${seconds(scored.cpuSeconds)}`,
    );
  }
}
