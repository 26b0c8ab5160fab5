/**
 * Several exports read together. A student may be in more than one under the same key, with another sitting in each, so
 * each export is read apart and the attempts are then compared.
 */
import { basename, dirname, resolve } from "node:path";
import type { LabelledAttempt } from "../../core/attempt.ts";
import { ownValue } from "../../core/own-value.ts";
import type { OpenInputs } from "./assemble.ts";
import { AttemptIndex } from "./attempt-index.ts";
import type { ReadDiagnostics } from "./diagnostics.ts";

export type ExportFiles = Required<Pick<OpenInputs, "logs" | "outcomes" | "covariates">>;

export interface PlatformExport extends ExportFiles {
  /** Tells its attempts from another export's: its folder's name, or else its place in the list. */
  label: string;
  /** Set where it has a folder with its own logs and outcomes. Otherwise it may hold only a part of each sitting. */
  isWhole: boolean;
}

const folderOf = ({ name }: { name: string }): string => resolve(dirname(name));

/** Files belong together if they share a folder, or else a place in their lists. `shared` files apply to every export. */
export function groupExports(inputs: OpenInputs): { exports: PlatformExport[]; shared: Omit<ExportFiles, "logs"> } {
  const { logs, outcomes = [], covariates = [] } = inputs;
  const leading = logs.length > 0 ? logs : outcomes;
  const folders = [...new Set(leading.map(folderOf))];
  const inFolders = (files: { name: string }[]): boolean =>
    files.length > 1 && files.every((file) => folders.includes(folderOf(file)));
  const namesRepeat = new Set(leading.map(({ name }) => basename(name))).size < leading.length;
  if (folders.length > 1 && (namesRepeat || (logs.length > 0 && inFolders(outcomes)))) {
    const ownOutcomes = inFolders(outcomes);
    // One export may have covariates and the next none.
    const ownCovariates = inFolders(covariates) || (ownOutcomes && inFolders([...outcomes, ...covariates]));
    const labelsDiffer = new Set(folders.map((folder) => basename(folder))).size === folders.length;
    const logsByFolder = Map.groupBy(logs, folderOf);
    const exports = folders.map((folder, index) => ({
      label: labelsDiffer ? basename(folder) : String(index + 1),
      isWhole: ownOutcomes && logs.length > 0,
      logs: logsByFolder.get(folder) ?? [],
      outcomes: ownOutcomes ? outcomes.filter((file) => folderOf(file) === folder) : [],
      covariates: ownCovariates ? covariates.filter((file) => folderOf(file) === folder) : [],
    }));
    return { exports, shared: { outcomes: ownOutcomes ? [] : outcomes, covariates: ownCovariates ? [] : covariates } };
  }
  if (outcomes.length > 1 && outcomes.length === leading.length) {
    const ownCovariates = covariates.length === outcomes.length;
    const exports = outcomes.map((file, index) => ({
      label: String(index + 1),
      isWhole: false,
      logs: logs.slice(index, index + 1),
      outcomes: [file],
      covariates: ownCovariates ? [covariates[index]] : [],
    }));
    return { exports, shared: { outcomes: [], covariates: ownCovariates ? [] : covariates } };
  }
  return {
    exports: [{ label: "1", isWhole: true, logs, outcomes: [], covariates: [] }],
    shared: { outcomes, covariates },
  };
}

export interface ReadExport extends Pick<PlatformExport, "label" | "isWhole"> {
  attemptIndex: AttemptIndex;
}

/**
 * Attempts that share a key are one where they are copies, or parts that cover different items. Otherwise each is a
 * sitting, and takes its export's label. Every rule looks at one student alone, so a shard gives what the whole would.
 */
export function mergeExports(exports: ReadExport[], diagnostics: ReadDiagnostics): AttemptIndex {
  if (exports.length === 1) return exports[0].attemptIndex;
  const merged = new AttemptIndex();
  const all = exports.flatMap((from) => from.attemptIndex.attempts.map((attempt) => ({ from, attempt })));
  const byKey = Map.groupBy(all, ({ attempt: { student, attempt, test } }) => JSON.stringify([student, attempt, test]));
  for (const sameKey of byKey.values()) {
    const sittings: (typeof all)[] = [];
    for (const part of sameKey) {
      const copy = sittings.find(([first]) => areCopies(first.attempt, part.attempt));
      const rest = part.from.isWhole
        ? undefined
        : sittings.find((parts) => parts.every(({ attempt }) => areDisjoint(attempt, part.attempt)));
      if (copy) diagnostics.tally("attempts-in-several-exports", {});
      if (copy && part.attempt.events.length >= copy[0].attempt.events.length) copy[0] = part;
      else if (!copy) rest ? rest.push(part) : sittings.push([part]);
    }
    if (sittings.length > 1) diagnostics.tally("attempts-named-by-export", {}, sittings.length);
    for (const parts of sittings) {
      const [{ from, attempt: first }] = parts;
      const name = sittings.length > 1 ? [from.label, first.attempt ?? []].flat().join("/") : first.attempt;
      const target = merged.attemptOf(first.student, name, first.test);
      for (const { from, attempt } of parts) {
        absorb(target, attempt);
        const blockB = from.attemptIndex.blockBEvents.get(attempt);
        if (blockB) merged.blockBEvents.set(target, [...(merged.blockBEvents.get(target) ?? []), ...blockB]);
      }
    }
  }
  return merged;
}

/** A later export holds the attempts of an earlier one, some of them gone further. */
function areCopies(a: LabelledAttempt, b: LabelledAttempt): boolean {
  const shorter = a.events.length <= b.events.length ? a : b;
  const longer = shorter === a ? b : a;
  return (
    shorter.events.some(({ time }) => time) &&
    shorter.events.every(({ item, action, time }, index) => {
      const other = longer.events[index];
      return item === other.item && action === other.action && time === other.time;
    }) &&
    Object.entries(a.marks ?? {}).every(([item, mark]) => (ownValue(b.marks, item) ?? mark) === mark)
  );
}

/** A log that is cut in two by time has the item under way in both parts, so they may share up to half their items. */
function areDisjoint(a: LabelledAttempt, b: LabelledAttempt): boolean {
  const [itemsOfA, itemsOfB] = [a, b].map(({ events }) => new Set(events.map(({ item }) => item)));
  const agree = (x: unknown, y: unknown): boolean => x === undefined || y === undefined || x === y;
  return (
    2 * itemsOfA.intersection(itemsOfB).size <= Math.min(itemsOfA.size, itemsOfB.size) &&
    Object.keys(a.marks ?? {}).every((item) => ownValue(b.marks, item) === undefined) &&
    agree(a.ability, b.ability) &&
    agree(a.efficient, b.efficient)
  );
}

function absorb(target: LabelledAttempt, part: LabelledAttempt): void {
  const { attempt, events, marks, choices, versions, covariates, items, ...labels } = part;
  Object.assign(target, labels);
  target.events = target.events.concat(events);
  if (marks) target.marks = { ...target.marks, ...marks };
  if (choices) target.choices = { ...target.choices, ...choices };
  if (versions) target.versions = { ...target.versions, ...versions };
  if (items) target.items = [...new Set([...(target.items ?? []), ...items])];
  if (covariates) target.covariates = { ...target.covariates, ...covariates };
}
