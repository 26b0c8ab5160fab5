import { range } from "d3-array";
import { describe, expect, test } from "vitest";
import { bundleFile } from "../../../core/bundle.ts";
import { extractFeatures } from "../../../core/logs/attempt-features.ts";
import { plainBlend } from "../../../core/logs/blend.ts";
import { indexLayout } from "../../../core/logs/layout.ts";
import { createMemberRunner } from "../../../core/logs/member-runner.ts";
import { graphFile } from "../../../core/logs/model.ts";
import { seededRandom } from "../../../core/random.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { gainsClearly } from "../../../training/logs/member-gain.ts";
import { memberGraph } from "../../../training/logs/member-graph.ts";
import { simulate } from "../../../training/simulate/simulate.ts";
import { train } from "../../../training/train.ts";

const { attempts, items } = simulate({ students: 260, items: 5, seed: 3 });
const unlabelled = attempts.slice(0, 240).map(({ efficient: _, inefficiency: __, ...attempt }) => attempt);
const bundle = await train(unlabelled, { items, threads: 1 });
const index = indexLayout(bundle.manifest.logs.layout);
const random = seededRandom(1);
/** Random weights for the features from `first` on. */
const linearFrom = (first) => {
  const ids = Int32Array.from(range(first, index.featureCount));
  return [{ ids, weights: Float32Array.from(range(ids.length + 1), () => random() - 0.5) }];
};
const pacing = { members: ["linear", "summary"], columns: [[]], blend: plainBlend("summary"), rates: [0.6, 0.4] };
const model = { ...bundle.manifest.logs, pacing };
const pacingGraph = memberGraph({ linear: linearFrom(0), summary: linearFrom(index.firstSummary) }, pacing.members, {
  featureCount: index.featureCount,
  numberWidth: 19,
  expertWidth: 1,
  headOutputs: [2],
});
const runtime = await loadOnnxRuntime();
const newcomers = attempts
  .slice(240)
  .flatMap((whole, row) => [whole, { ...whole, events: whole.events.slice(0, 2 * row) }]);

/** Hides a graph's tables, as a version 1 graph has none. */
const withoutTables = {
  async open(graph) {
    const session = await runtime.open(graph);
    const run = async (feeds) =>
      Object.fromEntries(Object.entries(await session.run(feeds)).filter(([name]) => !name.includes(".")));
    return { ...session, run };
  },
};

async function signalsOf(some, onnx, withBaseline = true) {
  const runner = await createMemberRunner(
    model,
    index,
    (target) => (target === "pacing" ? pacingGraph : bundleFile(bundle, graphFile(target))),
    onnx,
    withBaseline,
  );
  const predictions = await runner.run(some.map((attempt) => extractFeatures(index, attempt)));
  await runner.release();
  const valuesOf = (target, inputs, names = model[target].members) =>
    inputs.flatMap(({ signals, start, base }) => names.flatMap((name) => base.map((_, k) => signals[name][start + k])));
  const ofPacing = predictions.map((own) => own.pacing);
  return {
    items: valuesOf(
      "items",
      predictions.flatMap((own) => own.items),
    ),
    process: valuesOf(
      "process",
      predictions.flatMap((own) => own.process.filter(Boolean)),
    ),
    pacing: valuesOf("pacing", ofPacing),
    summary: valuesOf("pacing", ofPacing, ["summary"]),
  };
}

const closeTo = (values) => values.map((value) => expect.closeTo(value, 4));

describe("where the order of actions says little", () => {
  test("no network is served for items or the process score", () => {
    expect(model.items.members).toEqual(["trees", "linear"]);
    expect(model.process.members).toEqual(["pooled", "linear"]);
  });

  test("the members' tables give what their graphs give, on whole and unfinished attempts", async () => {
    const fromTables = await signalsOf(newcomers, runtime);
    const fromGraphs = await signalsOf(newcomers, withoutTables);
    for (const target of ["items", "process", "pacing"]) {
      expect(new Set(fromGraphs[target]).size).toBeGreaterThan(30);
      expect(fromTables[target]).toEqual(closeTo(fromGraphs[target]));
    }
    expect((await signalsOf(newcomers, runtime, false)).summary).toEqual(closeTo(fromGraphs.summary));
  });

  test("the process score reads the items' rows, and still no time", async () => {
    const slower = newcomers.map((attempt) => ({
      ...attempt,
      events: attempt.events.map((event) => ({ ...event, time: 1.01 * event.time })),
    }));
    const [before, after] = [await signalsOf(newcomers, runtime), await signalsOf(slower, runtime)];
    expect(after.items).not.toEqual(before.items);
    expect(after.process).toEqual(before.process);
  });
});

describe("a costly member", () => {
  /** The target is the cheap signal and noise, and on the first head also `strength` times the costly signal. */
  function earns({ heads, rows, strength }) {
    const draw = seededRandom(2);
    const examples = range(rows).map((row) => {
      const [cheap, costly, noise] = range(3).map(() => 2 * draw() - 1);
      const head = row % heads;
      const input = { head, base: [0], conditions: [], signals: { cheap: [cheap], costly: [costly] } };
      const target = cheap + (head === 0 ? strength * costly : 0) + noise;
      return { input, target, weight: 1, finished: true };
    });
    return gainsClearly(examples, Array(heads).fill(1), ["cheap", "costly"], ["cheap"]);
  }

  test("is dropped where it adds nothing, and kept where it adds to one item of many", () => {
    expect(earns({ heads: 1, rows: 3000, strength: 0 })).toBe(false);
    expect(earns({ heads: 20, rows: 6000, strength: 0 })).toBe(false);
    expect(earns({ heads: 20, rows: 6000, strength: 0.6 })).toBe(true);
  });
});
