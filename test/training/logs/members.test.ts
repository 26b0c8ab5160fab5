import { describe, expect, test } from "vitest";
import { bundleFile } from "../../../core/bundle.ts";
import { extractFeatures } from "../../../core/logs/attempt-features.ts";
import { indexLayout } from "../../../core/logs/layout.ts";
import { createMemberRunner } from "../../../core/logs/member-runner.ts";
import { graphFile } from "../../../core/logs/model.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { simulate } from "../../../training/simulate/simulate.ts";
import { train } from "../../../training/train.ts";

const { attempts, items } = simulate({ students: 260, items: 5, seed: 3 });
const bundle = await train(attempts.slice(0, 240), { items, threads: 1 });
const { logs: model } = bundle.manifest;
const index = indexLayout(model.layout);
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
    (target) => bundleFile(bundle, graphFile(target)),
    onnx,
    withBaseline,
  );
  const predictions = await runner.run(some.map((attempt) => extractFeatures(index, attempt)));
  await runner.release();
  const valuesOf = (target, inputs, names = model[target].members) =>
    inputs.flatMap(({ signals, start, base }) => names.flatMap((name) => base.map((_, k) => signals[name][start + k])));
  const pacing = predictions.map((own) => own.pacing);
  return {
    items: valuesOf(
      "items",
      predictions.flatMap((own) => own.items),
    ),
    process: valuesOf(
      "process",
      predictions.flatMap((own) => own.process.filter(Boolean)),
    ),
    pacing: valuesOf("pacing", pacing),
    summary: valuesOf("pacing", pacing, ["summary"]),
  };
}

const closeTo = (values) => values.map((value) => expect.closeTo(value, 4));

describe("where the order of actions says little", () => {
  test("no network is served, and pacing reads only the summary", () => {
    expect(model.items.members).toEqual(["trees", "linear"]);
    expect(model.process.members).toEqual(["pooled", "linear"]);
    expect(model.pacing.blend.signals).toEqual(["summary"]);
  });

  test("the members' tables give what their graphs give, on whole and unfinished attempts", async () => {
    const fromTables = await signalsOf(newcomers, runtime);
    const fromGraphs = await signalsOf(newcomers, withoutTables);
    for (const target of ["items", "process", "pacing"]) {
      expect(new Set(fromGraphs[target]).size).toBeGreaterThan(50);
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
