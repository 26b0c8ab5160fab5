/** Attributions for the served model: for each student, and over all of them. */
import { shuffler, sum } from "d3-array";
import { MIN_ITEMS_FOR_THETA } from "../../core/assemble.ts";
import type { Attempt } from "../../core/attempt.ts";
import type { Bundle } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import type { LogModel } from "../../core/logs/model.ts";
import { scoreOmissions } from "../../core/marks/omissions.ts";
import type { OnProgress } from "../../core/progress.ts";
import { seededRandom } from "../../core/random.ts";
import { openModels } from "../../core/scorer.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { attemptGame, type ExplainTarget, type LogModels, type Player, playerKey } from "./game.ts";
import { shapleyValues } from "./shapley.ts";

export interface ExplainOptions {
  /** By default ability, or else pacing, or else the first item. */
  target?: ExplainTarget;
  /** At most this many attempts are explained, drawn at random. 100 by default. */
  sample?: number;
  /** Mirrored pairs of orders for each attempt. By default 128 for one attempt, falling to 1 for many. */
  pairs?: number;
  seed?: number;
  onProgress?: OnProgress;
}

interface StudentExplanation {
  student: string;
  attempt?: string;
  /** The estimate with everything removed. The attributions add up to `prediction` minus this. */
  baseline: number;
  prediction: number;
  /** Largest in size first. */
  attributions: (Player & { value: number })[];
}

export interface OverallAttribution extends Player {
  /** How many of the students explained had it. */
  students: number;
  /** Its mean size over all of them, and its mean over those who had it. */
  importance: number;
  mean: number;
}

export interface Explanation {
  model: string;
  target: ExplainTarget;
  /** Each kind's share of all importance. `action` is the sequence's. */
  shares: Partial<Record<Player["kind"], number>>;
  overall: OverallAttribution[];
  students: StudentExplanation[];
}

/**
 * Shapley values (Shapley 1953) of one estimate, by action and by feature, through the real scorer.
 *
 * @param options See `ExplainOptions`. By default ability is explained, for up to 100 attempts.
 * @returns Each student's attributions, which add up to their estimate less the baseline, and the means over students.
 * @throws InputError where the model has no logs, does not predict the target, or no attempt has a log of it.
 * @example
 * const { overall } = await explain(bundle, attempts, { target: { item: "Q2" } });
 */
export async function explain(
  bundle: Bundle,
  attempts: readonly Attempt[],
  options: ExplainOptions = {},
): Promise<Explanation> {
  const { sample = 100, seed = 1, onProgress } = options;
  const { target, logs } = chooseTarget(bundle, options.target);
  const models = (await openModels(
    { ...bundle, manifest: { ...bundle.manifest, logs } },
    await loadOnnxRuntime(),
  )) as LogModels;
  try {
    const logged = attempts.filter(({ events }) =>
      events.some(({ item }) => typeof target === "string" || item === target.item),
    );
    const drawn = new Set(shuffler(seededRandom(seed))(logged.slice()).slice(0, sample));
    const pairs = options.pairs ?? Math.ceil(128 / drawn.size);
    const students: StudentExplanation[] = [];
    for (const attempt of logged.filter((own) => drawn.has(own))) {
      onProgress?.("Explaining", students.length, drawn.size);
      const { players, game } =
        attemptGame(models, scoreOmissions(bundle.manifest.marks?.omissions, attempt), target) ?? {};
      if (!players || !game) continue;
      const { values, baseline, prediction } = await shapleyValues(
        game,
        players.length,
        pairs,
        seededRandom(seed, students.length),
      );
      const attributions = players
        .map((player, k) => ({ ...player, value: values[k] }))
        .sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
      students.push({ student: attempt.student, attempt: attempt.attempt, baseline, prediction, attributions });
    }
    if (students.length === 0)
      throw new InputError("There is nothing to explain: no log has an event on an item of that estimate.");
    return { model: bundle.id, target, ...overallOf(students), students };
  } finally {
    await models.release();
  }
}

/** The target, and the log model without the parts that it does not need. */
function chooseTarget(
  { manifest }: Bundle,
  asked: ExplainTarget | undefined,
): { target: ExplainTarget; logs: LogModel } {
  const { logs, marks } = manifest;
  if (!logs && manifest.pace)
    throw new InputError("This model was trained on logs with no outcomes, so it has no prediction to explain.");
  if (!logs || logs.layout.items.length === 0)
    throw new InputError("This model was trained without logs, so it has no actions to explain.");
  const items = logs.items?.heads.map(({ logged }) => logs.layout.items[logged].id) ?? [];
  const hasAbility = logs.ability || (marks?.items.length ?? 0) >= MIN_ITEMS_FOR_THETA;
  const tests = (["ability", "pacing"] as const).filter((name) => (name === "ability" ? hasAbility : logs.pacing));
  const target = asked ?? tests[0] ?? { item: items[0] };
  if (typeof target === "string" ? !tests.includes(target) : !items.includes(target.item)) {
    const name = typeof target === "string" ? target : `item ${target.item}`;
    throw new InputError(`This model's logs do not predict ${name}. They predict: ${[...tests, ...items].join(", ")}.`);
  }
  const ability = target === "ability" ? logs.ability : undefined;
  const pacing = target === "pacing" ? logs.pacing : undefined;
  return {
    target,
    logs: {
      ...logs,
      items: pacing ? undefined : logs.items,
      process: target === "ability" ? logs.process : undefined,
      ability,
      pacing,
    },
  };
}

function overallOf(students: readonly StudentExplanation[]): Pick<Explanation, "shares" | "overall"> {
  const byPlayer = Map.groupBy(
    students.flatMap(({ attributions }) => attributions),
    playerKey,
  );
  const overall = [...byPlayer.values()].map(
    (own): OverallAttribution => ({
      kind: own[0].kind,
      name: own[0].name,
      ...(own[0].item !== undefined && { item: own[0].item }),
      students: own.length,
      importance: sum(own, ({ value }) => Math.abs(value)) / students.length,
      mean: sum(own, ({ value }) => value) / own.length,
    }),
  );
  const total = (some: OverallAttribution[]): number => sum(some, ({ importance }) => importance);
  const shares = [...Map.groupBy(overall, ({ kind }) => kind)].map(([kind, own]) => [
    kind,
    total(own) / (total(overall) || 1),
  ]);
  return { shares: Object.fromEntries(shares), overall: overall.sort((a, b) => b.importance - a.importance) };
}
