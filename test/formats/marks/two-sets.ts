/** Simulated sheets with two sets of marks under like headings, and no total of both. */
import { range, sum } from "d3-array";
import { randomBinomial, randomNormal } from "d3-random";
import { seededRandom } from "../../../core/random.ts";

const NAMES = "Ash Birch Cedar Elm Fir Hazel Larch Oak Pine Yew".split(" ");

const HEADINGS: ((question: number, label: string) => string)[] = [
  (q, label) => `Q${q} ${label}`,
  (q, label) => `${label} Q${q}`,
  (q, label) => `${label}_${q}`,
  (q, label) => `Q${q} (${label})`,
  (q, label) => `Aufgabe ${q} ${label}`,
  // The label stands in a row above.
  (q) => `Q${q}`,
];
const LABELS = {
  sittings: [
    "pre,post",
    "vorher,nachher",
    "Nov,March",
    "до,после",
    "Unit 3 pre,Unit 3 post",
    "Paper 1,Paper 1 resit",
    "12/09/2025,14/11/2025",
  ],
  markers: ["Marker A,Marker B", "JS,KP", "M1,M2", "self,teacher", "Writing marker 1,Writing marker 2"],
  papers: ["Reading,Writing", "Paper 1,Paper 2", "Calc,Noncalc", "Lesen,Hören"],
};

type Paper = { max: number; difficulty: number }[];

/** `totals` are of both sets, which is right only for two papers. */
export function twoSetSheet(
  seed: number,
  kind: keyof typeof LABELS,
): { text: string; totals: number[]; hasMaxima: boolean } {
  const random = seededRandom(seed);
  const normal = randomNormal.source(random)();
  const below = (count: number): number => Math.floor(random() * count);
  const pick = <T>(things: T[]): T => things[below(things.length)];
  const labels = pick(LABELS[kind]).split(",");
  const heading = pick(HEADINGS);
  const count = 4 + below(9);
  const drawPaper = (): Paper => range(count).map(() => ({ max: 1 + below(6), difficulty: 0.8 * normal() }));
  const first = drawPaper();
  const papers = [first, kind === "papers" ? drawPaper() : first];
  const [takeTurns, hasTotals, hasMaxima] = [kind !== "papers" && below(2), below(2), below(2)];
  const places = range(count + hasTotals);
  const columns = takeTurns
    ? places.flatMap((q) => [0, 1].map((set) => [set, q]))
    : [0, 1].flatMap((set) => places.map((q) => [set, q]));
  const line = (name: string, sets: number[][]): (string | number)[] => [
    name,
    ...columns.map(([set, q]) => sets[set][q] ?? sum(sets[set])),
  ];
  const sit = (paper: Paper, ability: number): number[] =>
    paper.map(({ max, difficulty }) => randomBinomial.source(random)(max, 1 / (1 + Math.exp(difficulty - ability)))());
  const markAgain = (mark: number, q: number): number =>
    random() < 0.2 ? Math.max(0, Math.min(first[q].max, mark + pick([-1, 1]))) : mark;
  const students = range(10 + below(30)).map(() => {
    const ability = 1.3 * normal();
    const marks = sit(first, ability);
    return [marks, kind === "markers" ? marks.map(markAgain) : sit(papers[1], ability + 0.5)];
  });
  const rows = [
    heading.length === 1 && ["", ...columns.map(([set, q]) => (takeTurns || q === 0 ? labels[set] : ""))],
    ["Name", ...columns.map(([set, q]) => (q < count ? heading(q + 1, labels[set]) : `Total ${labels[set]}`))],
    hasMaxima &&
      line(
        "Max marks",
        papers.map((paper) => paper.map(({ max }) => max)),
      ),
    ...students.map((sets, s) =>
      line(`${NAMES[s % 10]} ${["Wood", "Grove", "Dale", "Hill"][Math.floor(s / 10)]}`, sets),
    ),
  ];
  return {
    text: rows.filter(Boolean).join("\n"),
    totals: students.map((sets) => sum(sets.flat())),
    hasMaxima: hasMaxima > 0,
  };
}
