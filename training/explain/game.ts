/**
 * One student's estimate as a game between the things that it rests on, played through the real scorer.
 *
 * Removing an action deletes each of its occurrences from its item's sequence, and with them its count, time and pairs; the
 * expert features keep their values. Removing an expert feature or a covariate sets it to the training mean. Removing
 * marks withholds them. For an item's estimate, everything about the other items is one player.
 */
import { assembleEstimates } from "../../core/assemble.ts";
import { type Attempt, hasMarks } from "../../core/attempt.ts";
import type { Estimate } from "../../core/estimate.ts";
import { type AttemptFeatures, extractFeatures } from "../../core/logs/attempt-features.ts";
import type { ItemFeatures } from "../../core/logs/expert-features.ts";
import { FEATURE_NAMES } from "../../core/logs/feature-names.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import { ownValue } from "../../core/own-value.ts";
import type { OpenModels } from "../../core/scorer.ts";
import type { Game } from "./shapley.ts";

export type ExplainTarget = "ability" | "pacing" | { item: string };

export interface Player {
  kind: "action" | "expert" | "covariate" | "marks" | "other items";
  name: string;
  /** The item that an action was taken on. `choose:B` on two items is two players. */
  item?: string;
}

export type LogModels = OpenModels & Required<Pick<OpenModels, "logs" | "runner">>;

const MARKS: Player = { kind: "marks", name: "marks" };
const OTHER_ITEMS: Player = { kind: "other items", name: "other items" };
export const playerKey = ({ kind, name, item }: Player): string => JSON.stringify([kind, item, name]);
const actionPlayer = ({ tokens, layout }: FeatureIndex, token: number): Player => ({
  kind: "action",
  name: tokens[token].action ?? "(unknown action)",
  item: layout.items[tokens[token].item].id,
});

/** Undefined where the student has no log of the target. */
export function attemptGame(
  models: LogModels,
  attempt: Attempt,
  target: ExplainTarget,
): { players: Player[]; game: Game } | undefined {
  const { index } = models.logs;
  const features = extractFeatures(index, attempt);
  const explained = features.logs.filter(
    (log) => typeof target === "string" || index.layout.items[log.item].id === target.item,
  );
  if (explained.length === 0) return undefined;
  const covariates = index.layout.covariates.map(({ name }): Player => ({ kind: "covariate", name }));
  const experts = FEATURE_NAMES.item.map((name): Player => ({ kind: "expert", name }));
  const hasOthers = typeof target === "object" && (models.marks?.model.items.length ?? 0) > 1;
  const candidates = [
    ...explained.flatMap(({ tokens }) => tokens.map((token) => actionPlayer(index, token))),
    ...experts.filter((_, k) => explained.some((log) => Number.isFinite(log.zScores[k]))),
    ...covariates.filter((_, k) => Number.isFinite(features.covariates[k])),
    ...(hasOthers ? [OTHER_ITEMS] : target === "ability" && hasMarks(attempt) ? [MARKS] : []),
  ];
  const players = [...new Map(candidates.map((player) => [playerKey(player), player])).values()];
  const places = new Map(players.map((player, place) => [playerKey(player), place]));
  const placeOf = (player: Player): number => places.get(playerKey(player)) ?? -1;
  const featurePlaces = experts.map(placeOf);
  const covariatePlaces = covariates.map(placeOf);
  const tokenPlaces = new Map(
    explained.map((log) => [log, log.tokens.map((token) => placeOf(actionPlayer(index, token)))]),
  );

  const featuresOf = (present: Uint8Array): AttemptFeatures => ({
    fault: features.fault,
    covariates: keepScores(features.covariates, covariatePlaces, present),
    logs: features.logs.flatMap((log) => {
      const own = tokenPlaces.get(log);
      return own ? keepOfLog(index, log, own, featurePlaces, present) : present[placeOf(OTHER_ITEMS)] === 0 ? [] : log;
    }),
  });
  const game: Game = async (coalitions) => {
    const withheld = (present: Uint8Array): boolean =>
      present[placeOf(MARKS)] === 0 || present[placeOf(OTHER_ITEMS)] === 0;
    const attempts = coalitions.map(
      (present): Attempt => ({
        student: attempt.student,
        events: [],
        marks: withheld(present) ? undefined : attempt.marks,
        choices: withheld(present) ? undefined : attempt.choices,
      }),
    );
    const estimates = await assembleEstimates(models, attempts, await models.runner.run(coalitions.map(featuresOf)));
    return estimates.map((estimate) => valueIn(estimate, target));
  };
  return { players, game };
}

/** A removed z-score becomes 0, the training mean. An unknown one stays unknown. */
const keepScores = (scores: readonly number[], places: readonly number[], present: Uint8Array): number[] =>
  scores.map((z, k) => (present[places[k]] === 0 && !Number.isNaN(z) ? 0 : z));

function keepOfLog(
  { layout }: FeatureIndex,
  log: ItemFeatures,
  tokenPlaces: number[],
  featurePlaces: number[],
  present: Uint8Array,
): ItemFeatures {
  const kept = (_: number, k: number): boolean => present[tokenPlaces[k]] === 1;
  const removed = (feature: (typeof FEATURE_NAMES.item)[number]): boolean =>
    present[featurePlaces[FEATURE_NAMES.item.indexOf(feature)]] === 0;
  return {
    ...log,
    tokens: log.tokens.filter(kept),
    gaps: log.gaps.filter(kept),
    zScores: keepScores(log.zScores, featurePlaces, present),
    seconds: removed("time") ? Math.expm1(layout.items[log.item].timing?.intensity ?? Number.NaN) : log.seconds,
    rapid: log.rapid && !removed("rapid guess"),
  };
}

function valueIn({ ability, pacing, items }: Estimate, target: ExplainTarget): number {
  if (target === "ability") return ability?.estimate ?? Number.NaN;
  return (target === "pacing" ? pacing?.pEfficient : ownValue(items, target.item)?.pCorrect) ?? Number.NaN;
}
