/** Settles the bank that a model is trained for, from the one given, the anchor's and the attempts. */
import { isDeepStrictEqual } from "node:util";
import type { Attempt } from "../../core/attempt.ts";
import { type BankItem, versionOf } from "../../core/bank/item.ts";
import type { Manifest } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import { describeMarkedItems, type MatrixItem } from "../../core/marks/matrix.ts";
import type { MarksModel } from "../../core/marks/model.ts";
import type { Message } from "../../core/messages/index.ts";
import { formatList } from "../../core/text.ts";
import { importParameters, type ParameterScale } from "./import-parameters.ts";
import { withAnchorItems } from "./inheritance.ts";

type Anchor = Pick<Manifest, "bank" | "marks">;

/**
 * The rows given, then those of the anchor's that they lack, then one for any other item whose attempts state a version.
 *
 * @throws InputError where an item is listed twice, or is in several versions and no row says which is current.
 */
export function currentBank(
  attempts: readonly Attempt[],
  given: readonly BankItem[] = [],
  anchor?: Anchor,
): BankItem[] {
  const rows = new Map<string, BankItem>();
  for (const row of given) {
    if (rows.has(row.item)) throw new InputError(`The bank lists item ${row.item} twice.`);
    rows.set(row.item, row);
  }
  for (const before of anchor?.bank ?? []) {
    const row = rows.get(before.item) ?? before;
    // Forgotten, the parameters would be read as new when a later table has them again, and undo what was added to them.
    rows.set(row.item, row.parameters || !before.parameters ? row : { ...row, parameters: before.parameters });
  }
  const stated = new Map<string, Set<string>>();
  for (const { versions } of attempts)
    for (const id in versions)
      if (!rows.has(id)) stated.set(id, (stated.get(id) ?? new Set()).add(versionOf({ version: versions[id] })));
  for (const [item, versions] of stated) {
    if (versions.size > 1) {
      const list = formatList([...versions].sort());
      throw new InputError(
        `The attempts are on versions ${list} of item ${item}. Give a bank that says which is current.`,
      );
    }
    rows.set(item, { item, version: [...versions][0] });
  }
  return [...rows.values()];
}

/** Every item that is described, marked, in the bank or in the earlier model, in that order. The bank has the last word on each. */
export function trainingItems(
  attempts: readonly Attempt[],
  described: readonly MatrixItem[] = [],
  bank: readonly BankItem[],
  earlier?: MarksModel,
): MatrixItem[] {
  const rows = new Map(bank.map((row) => [row.item, row]));
  const unknown = (id: string): MatrixItem => ({ id, max: 0, maxInferred: true });
  const items = new Map(described.map((item) => [item.id, item]));
  for (const { marks } of attempts) for (const id in marks) if (!items.has(id)) items.set(id, unknown(id));
  for (const { item } of bank) if (!items.has(item)) items.set(item, unknown(item));
  const known = Array.from(items.values(), (item): MatrixItem => {
    const { max, topic, family, options, version } = rows.get(item.id) ?? {};
    const stated = Object.entries({ max, topic, family, options, version }).filter(([, value]) => value !== undefined);
    const { maxInferred: _, ...withStatedMax } = item;
    return { ...(max === undefined ? item : withStatedMax), ...Object.fromEntries(stated) };
  });
  const marked = describeMarkedItems(attempts, earlier ? withAnchorItems(known, earlier) : known);
  // Nobody has scored on the rest, and they are most likely out of the same as their family.
  const familyMax = new Map(marked.flatMap(({ family, max }) => (family !== undefined && max ? [[family, max]] : [])));
  return marked.map((item) =>
    item.max || !item.maxInferred ? item : { ...item, max: familyMax.get(item.family as string) ?? 1 },
  );
}

export interface StartingModel {
  /** The bank, with the constant that each row's parameters were read by. */
  bank: BankItem[];
  /** The anchor's model of marks with any new parameters in it, or one made of the parameters alone. */
  marks?: MarksModel;
  messages: Message[];
}

/** Parameters that the anchor already had are not read again: it has added to them, or the item has been edited since. */
export function withParameters(given: BankItem[], scale: ParameterScale = {}, anchor?: Anchor): StartingModel {
  const before = new Map(anchor?.bank?.map(({ item, parameters }) => [item, parameters]));
  const usualScaling = scale.scaling ?? anchor?.bank?.find((row) => row.parameters)?.parameters?.scaling ?? 1;
  const bank = given.map((row) => {
    const scaling = row.parameters?.scaling ?? scale.scaling ?? before.get(row.item)?.scaling ?? usualScaling;
    return row.parameters ? { ...row, parameters: { ...row.parameters, scaling } } : row;
  });
  const rows = bank.filter(({ item, parameters }) => parameters && !isDeepStrictEqual(parameters, before.get(item)));
  if (rows.length === 0) return { bank, marks: anchor?.marks, messages: [] };
  if (anchor && !anchor.marks?.imported)
    return { bank, marks: anchor.marks, messages: [{ code: "parameters-unused", values: {} }] };
  const marks = importParameters(rows, scale, anchor?.marks);
  const scalings = [...new Set(rows.map(({ parameters }) => parameters?.scaling as number))];
  const values = { items: rows.length, scalings, ...marks.ability };
  return { bank, marks, messages: [{ code: "parameters-imported", values }] };
}
