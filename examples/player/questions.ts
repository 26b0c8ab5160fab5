/** The wording of the demo test. Its answers are known only to the host's server. */
import { type Content, type Html, html } from "workings/reports";

export type Question = {
  id: string;
  topic: string;
  prompt: Content;
  figure?: Html;
  calculator?: true;
} & (
  | { kind: "choice"; choices: Record<string, Content> }
  | { kind: "typed"; label: Content; unit?: string }
  | { kind: "drag"; tokens: Record<string, string>; slots: Record<string, string> }
);

const x = html`<i>x</i>`;

const figure = (description: string, shapes: Html): Html =>
  html`<svg class="figure" viewBox="0 0 320 150" role="img" aria-label="${description}">${shapes}</svg>`;

export const QUESTIONS: Question[] = [
  {
    id: "Q1",
    topic: "Number",
    kind: "choice",
    prompt: "What is ¾ of 48?",
    choices: { A: "32", B: "36", C: "12", D: "64" },
  },
  {
    id: "Q2",
    topic: "Number",
    kind: "drag",
    prompt: "Put these numbers in order of size.",
    tokens: { a: "0.62", b: "⅔", c: "60%" },
    slots: { 1: "Smallest", 2: "Middle", 3: "Largest" },
  },
  {
    id: "Q3",
    topic: "Number",
    kind: "typed",
    prompt: "A coat costs £80. In a sale its price is cut by 15%. What is the sale price?",
    label: "£",
    calculator: true,
  },
  {
    id: "Q4",
    topic: "Number",
    kind: "choice",
    prompt: "After a 20% rise, a ticket costs £54. What did it cost before the rise?",
    choices: { A: "£43.20", B: "£34.00", C: "£64.80", D: "£45.00" },
    calculator: true,
  },
  { id: "Q5", topic: "Algebra", kind: "typed", prompt: html`Solve 3${x} + 5 = 26.`, label: html`${x} =` },
  {
    id: "Q6",
    topic: "Algebra",
    kind: "choice",
    prompt: html`Expand and simplify (${x} + 3)(${x} − 2).`,
    choices: {
      A: html`${x}² − 6`,
      B: html`${x}² + 5${x} − 6`,
      C: html`${x}² + ${x} − 6`,
      D: html`${x}² − ${x} − 6`,
    },
  },
  {
    id: "Q7",
    topic: "Algebra",
    kind: "drag",
    prompt: "Match each rule to its sequence.",
    tokens: { a: "2n + 3", b: "3n + 2", c: "n² + 4" },
    slots: { 1: "5, 8, 11, 14", 2: "5, 8, 13, 20", 3: "5, 7, 9, 11" },
  },
  {
    id: "Q8",
    topic: "Geometry",
    kind: "typed",
    prompt: html`Find the angle ${x}.`,
    figure: figure(
      "A triangle with angles of 65 degrees, 48 degrees and x",
      html`<path d="M70 140H250L131 8Z"/><text x="101" y="130">65°</text><text x="212" y="130">48°</text>
        <text x="134" y="42" font-style="italic">x</text>`,
    ),
    label: html`${x} =`,
    unit: "degrees",
  },
  {
    id: "Q9",
    topic: "Geometry",
    kind: "choice",
    prompt: "What is the area of this trapezium?",
    figure: figure(
      "A trapezium with parallel sides of 6 cm and 10 cm, and a height of 5 cm",
      html`<path d="M60 125H260L215 25H95Z"/><path class="guide" d="M95 25V125"/><text x="155" y="17">6 cm</text>
        <text x="160" y="145">10 cm</text><text x="120" y="82">5 cm</text>`,
    ),
    choices: { A: "40 cm²", B: "80 cm²", C: "30 cm²", D: "50 cm²" },
  },
  {
    id: "Q10",
    topic: "Geometry",
    kind: "typed",
    prompt: html`Find the length ${x}.`,
    figure: figure(
      "A right-angled triangle with a hypotenuse of 37 cm, one side of 12 cm and one of x",
      html`<path d="M60 120H305L60 36Z"/><path d="M60 106H74V120"/><text x="32" y="84">12 cm</text>
        <text x="198" y="66">37 cm</text><text x="175" y="140" font-style="italic">x</text>`,
    ),
    label: html`${x} =`,
    unit: "cm",
    calculator: true,
  },
];
