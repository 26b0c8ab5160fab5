/** Rows of statistics and small tables around a class, under labels that the reader does not know. */
import { max, mean, median, min, range, sum, transpose } from "d3-array";
import { describe, expect, it } from "vitest";
import { lines, listed, simulatedClass } from "./simulated-class.ts";
import { read } from "./support.ts";

const HEAD = `Nr,Schüler,${range(1, 9).map((q) => `Aufgabe ${q}`)},Summe`;
const rowsOf = ({ marks, names }) => marks.map((own, s) => `${s + 1},${names[s]},${own},${sum(own)}`);

function statisticsOf({ marks, maxima }) {
  const columns = transpose(marks.map((own) => [...own, sum(own)]));
  const full = [...maxima, sum(maxima)];
  const row = (label, of) => `,${label},${columns.map(of)}`;
  return {
    mean: row("Mittlere Punkte", (column) => mean(column).toFixed(2)),
    median: row("Mittlerer Wert", (column) => median(column)),
    highest: row("Bester Wert", (column) => max(column)),
    lowest: row("Schwächster Wert", (column) => min(column)),
    zeros: row("Ohne Punkte", (column) => column.filter((mark) => mark === 0).length),
    full: row("Volle Punkte", (column, q) => column.filter((mark) => mark === full[q]).length),
  };
}

describe("simulated classes", () => {
  it.each([["mean median highest lowest"], ["highest lowest"], ["mean zeros full"], ["zeros median"]])(
    "gain no student from rows of %s under or above them",
    async (kinds) => {
      for (const seed of range(12)) {
        const made = simulatedClass(seed);
        const statistics = kinds.split(" ").map((kind) => statisticsOf(made)[kind]);
        const rows = seed % 3 || !kinds.startsWith("mean") ? [rowsOf(made), statistics] : [statistics, rowsOf(made)];
        expect(listed(await read(lines(HEAD, ...rows))), `seed ${seed}`).toEqual(made.totals);
      }
    },
  );

  it("lose no student who has the best or the worst of every mark, wherever they stand", async () => {
    for (const seed of range(40)) {
      const made = simulatedClass(seed, 12, 4);
      const at = [1, 10, 5][seed % 3];
      made.marks.splice(at, 2, made.maxima, [0, 0, 0, 0]);
      const rows = made.marks.map((own, s) => `${made.names[s]},${own},${sum(own)}`);
      const sheet = await read(lines(`Name,${made.maxima.map((most, q) => `Q${q + 1} (${most})`)},Total`, rows));
      expect(listed(sheet), `seed ${seed}`).toEqual(made.marks.map((own) => sum(own)));
    }
  });
});

it.each([
  ["a count", ["", ",Mitgeschrieben,20"]],
  ["grades across", ["", ",Note,sehr gut,gut,befriedigend,ausreichend", ",Anzahl,1,2,1,0"]],
  ["grades down", ["", ",≥ 8,1", ",≥ 6,0", ",≥ 4,1", ",≥ 2,1"]],
])("takes no student from %s under the marks", async (_, foot) => {
  const made = simulatedClass(1);
  expect(listed(await read(lines(HEAD, rowsOf(made), foot)))).toEqual(made.totals);
});

it.each(["67%,67%,83%,67%", "4,4,5,4"])(
  "takes neither a student nor maxima from %s under the options",
  async (right) => {
    const rows = ["A,B,C,D", "A,C,C,D", "B,B,C,A", "A,B,D,D", "A,A,C,B", "C,B,C,D"].map((own, s) => `S${s},${own}`);
    const sheet = await read(lines("Id,Q1,Q2,Q3,Q4", "Key,A,B,C,D", rows, `Richtig,${right}`));
    expect(listed(sheet)).toEqual([4, 3, 2, 3, 2, 3]);
  },
);

it("takes no maxima from grade boundaries above the header", async () => {
  const made = simulatedClass(2);
  const above = ["Mark,0,3,6,9,12,15,18,21", "Grade,U,1,2,3,4,5,6,7", ""];
  const rows = made.marks.map((own, s) => `${made.names[s]},${own}`);
  const sheet = await read(lines(above, `Name,${range(1, 9)}`, `Max marks,${made.maxima}`, rows));
  expect(sheet.questions.map((question) => question.max)).toEqual(made.maxima);
});

it("keeps students who have only an id, after a gap", async () => {
  const made = simulatedClass(3);
  const rows = made.marks.map((own, s) => `${s === 17 ? "\n" : ""}${s + 1},${s < 17 ? made.names[s] : ""},${own}`);
  expect(listed(await read(lines(`Candidate,Name,${range(1, 9)}`, rows)))).toEqual(made.totals);
});

it("asks about a first row of top marks whose label is one unknown word, as the students' names are", async () => {
  const made = simulatedClass(4, 10, 4);
  const rows = [made.maxima, ...made.marks.slice(1)].map((own, s) => `${made.names[s].split(" ")[0]},${own}`);
  await expect(read(lines("Élève,Ex 1,Ex 2,Ex 3,Ex 4", `Barème,${made.maxima}`, rows))).rejects.toMatchObject({
    reason: { code: "rows-ambiguous" },
  });
});
