/** How often generated sheets with nonsense for headings, or with two sets of marks, are read rightly, refused or misread. Takes a first seed and a count. */
import type { MarksSheet } from "../core/cohort/sheet.ts";
import { isInputError } from "../core/errors.ts";
import { readMarks } from "../formats/marks/read.ts";
import { scrambledSheet } from "../test/formats/marks/scrambled.ts";
import { twoSetSheet } from "../test/formats/marks/two-sets.ts";
import { printRow } from "./table.ts";

const [first = 100_000, count = 2000] = process.argv.slice(2).map(Number);
const CLASS_SIZES: [number, number][] = [
  [2, 5],
  [6, 12],
  [10, 60],
];

const readOrRefuse = (text: string): Promise<MarksSheet | undefined> =>
  readMarks([{ name: "sheet.csv", content: Buffer.from(text) }]).catch((error: unknown) => {
    if (!isInputError(error)) throw error;
    return undefined;
  });

for (const size of CLASS_SIZES) {
  const [withTotal, without] = [0, 1].map(() => ({ right: 0, refused: 0, wrong: [] as number[] }));
  for (let seed = first; seed < first + count; seed++) {
    const made = scrambledSheet(seed, size);
    const tally = made.hasTotal ? withTotal : without;
    const sheet = await readOrRefuse(made.text);
    const isRight =
      sheet?.students.length === Object.keys(made.totals).length &&
      sheet.students.every(({ student, total }) => made.totals[student] === total);
    if (isRight) tally.right++;
    else if (sheet) tally.wrong.push(seed);
    else tally.refused++;
  }
  for (const [name, { right, refused, wrong }] of Object.entries({ "with a total": withTotal, without })) {
    const misread = wrong.length > 0 ? `${wrong.length} misread (seeds ${wrong.join(", ")})` : "none misread";
    const target = name === "without" ? "none misread" : "none misread, 95% right";
    printRow(
      `Scrambled sheets of ${size.join(" to ")} students, ${name}`,
      `${right} right, ${refused} refused, ${misread}`,
      "",
      target,
    );
  }
}

for (const kind of ["sittings", "markers", "papers"] as const) {
  const tally = { right: 0, refused: 0, misread: 0 };
  for (let seed = first; seed < first + count; seed++) {
    const { text, totals } = twoSetSheet(seed, kind);
    const sheet = await readOrRefuse(text);
    const isRight = kind === "papers" && sheet?.students.map(({ total }) => total).join() === totals.join();
    tally[isRight ? "right" : sheet ? "misread" : "refused"]++;
  }
  const { right, refused, misread } = tally;
  printRow(`Two ${kind} side by side`, `${right} right, ${refused} refused, ${misread} misread`, "", "none misread");
}
