import { expect, test } from "vitest";
import { sigmoid } from "../../core/maths.ts";
import { findingsOf } from "../../reports/inspect/findings.ts";
import { itemFacts } from "../../reports/inspect/item-facts.ts";
import { quickManifest, quiz } from "../training/inspect/support.ts";

const findingsIn = (manifest) => [...findingsOf(itemFacts(manifest), manifest.marks.ability).values()].flat();
const named = (findings) => findings.map(({ item, kind }) => `${item} ${kind}`);

const faulty = await quickManifest(
  quiz({
    students: 800,
    items: 24,
    faults: {
      Q1: () => ({ key: "C" }),
      Q2: ({ ability }) => ({ chance: sigmoid(-ability), action: "answer" }),
      Q3: ({ ability, group }) => ({ chance: sigmoid(1.4 * ability + (group === "north" ? -0.8 : 0.8)) }),
      Q4: () => ({ chance: 0.5 }),
      Q5: ({ ability, random }) => ({
        chance: 0.7 * sigmoid(1 + 1.4 * ability),
        wrong: random() < sigmoid(2 * ability) ? "B" : "CD"[Math.floor(2 * random())],
      }),
      Q6: ({ ability, random }) => ({ skips: ability < 0 && random() < 0.4 }),
      Q7: ({ random }) => (random() < 0.15 ? { seconds: 1, chance: 0.25 } : {}),
      Q8: ({ ability }) => ({ chance: sigmoid(4.5 + ability) }),
      Q9: ({ ability }) => ({ chance: sigmoid(ability - 3.2), action: "answer" }),
      Q10: ({ index }) => ({ absent: index >= 12 }),
      Q13: ({ random }) => ({ wrong: random() < 0.02 ? "D" : "BC"[Math.floor(2 * random())] }),
      Q24: ({ index }) => ({ absent: index % 5 === 0 }),
    },
  }),
);

test("each planted fault is named by its cause, and no sound item is", () => {
  const findings = findingsIn(faulty);
  expect(named(findings).sort()).toEqual(
    [
      "Q1 key",
      "Q2 reversed",
      "Q3 bias",
      "Q4 weak",
      "Q5 lure",
      "Q6 skipped",
      "Q7 guessed",
      "Q8 easy",
      "Q9 hard",
      "Q10 thin",
      "Q13 unused",
      "Q24 notReached",
    ].sort(),
  );
  expect(findings[0].evidence).toMatch(
    /^Option A looks right: \d+% of the strongest third chose it, but C earns the marks\.$/,
  );
  expect(findings[2].evidence).toMatch(/“north” earn \d+ percentage points less than equally able students in “south”/);
});

test("a bank's key that earns no marks and a variant unlike its family are named, and a retired item is not", () => {
  const bank = [
    { item: "Q1", retired: true },
    { item: "Q11", key: "B" },
    { item: "Q12", key: "A" },
    // Their intercepts are sin(14), sin(15), sin(20) and sin(17): three near 1, and one near −1.
    ...["Q15", "Q16", "Q21", "Q18"].map((item) => ({ item, family: "sums" })),
  ];
  const before = named(findingsIn(faulty));
  const after = named(findingsIn({ ...faulty, bank }));
  expect(after.filter((finding) => !before.includes(finding))).toEqual(["Q11 key", "Q18 variant"]);
  expect(before.filter((finding) => !after.includes(finding))).toEqual(["Q1 key"]);
});

test("a sound test sat by a small class raises nothing", async () => {
  for (const seed of [1, 2, 3]) expect(findingsIn(await quickManifest(quiz({ students: 40, seed })))).toEqual([]);
});

test("where students have different forms, an item that was not given is not called unreached", async () => {
  const sometimes = ({ random }) => ({ absent: random() < 0.6 });
  const faults = Object.fromEntries(Array.from({ length: 14 }, (_, place) => [`Q${place + 1}`, sometimes]));
  const marksAlone = quiz({ students: 200, faults }).map((attempt) => ({ ...attempt, events: [] }));
  expect(findingsIn(await quickManifest(marksAlone))).toEqual([]);
});

test("an action that gives the mark away is named, unless it is the answer or most items have one", () => {
  const leaksOn = (count, action) => {
    const giveaways = faulty.marks.items
      .slice(0, count)
      .map(({ id }) => ({ item: id, actions: [action], precision: 1, recall: 0.8 }));
    const manifest = { ...faulty, card: { ...faulty.card, logs: { giveaways, heldOut: {} } } };
    return findingsIn(manifest).filter(({ kind }) => kind === "giveaway").length;
  };
  expect([leaksOn(2, "tool:hint"), leaksOn(2, "choose:A"), leaksOn(20, "button_A")]).toEqual([2, 0, 0]);
});
