/** What the files say of each item apart from its marks: its maximum, topic, family and number of options. */
import type { Attempt } from "../../core/attempt.ts";
import { workedItems } from "../../core/attempt-scope.ts";
import type { BankItem } from "../../core/bank/item.ts";
import { InputError } from "../../core/errors.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import { quoted } from "../table/rows.ts";

/** What rows or statements say that each item is out of. NaN where they disagree. */
export type ItemMaxima = Map<string, number>;

export function stateMaximum(maxima: ItemMaxima, item: string, max?: number): void {
  if (max !== undefined && max > 0) maxima.set(item, (maxima.get(item) ?? max) === max ? max : Number.NaN);
}

/** The maxima that no row or mark contradicts. */
export function agreedMaxima(maxima: ItemMaxima, attempts: readonly Attempt[]): MatrixItem[] {
  if (maxima.size === 0) return [];
  return [...highestMarks(attempts)].flatMap(([id, highest]) => {
    const max = maxima.get(id) ?? Number.NaN;
    return max >= highest ? [{ id, max }] : [];
  });
}

/** Gives the known item that a name stands for, in whatever letter case, or else the name itself. */
export function itemMatcher(items: readonly string[]): (name: string) => string {
  const exact = new Set(items);
  const byLowerCase = new Map(items.map((item) => [item.toLowerCase(), item]));
  return (name) => (exact.has(name) ? name : (byLowerCase.get(name.toLowerCase()) ?? name));
}

export function bankLookUp(bank: readonly BankItem[] = []): (id: string) => BankItem | undefined {
  const byId = new Map(bank.map((row) => [row.item, row]));
  const itemNamed = itemMatcher([...byId.keys()]);
  return (id) => byId.get(itemNamed(id));
}

/** Files match ids in any letter case, and models exactly. */
export function speltAsIn(attempts: readonly Attempt[], bank: readonly BankItem[]): BankItem[] {
  const used = new Set<string>();
  for (const attempt of attempts) for (const id of workedItems(attempt)) used.add(id);
  const listed = new Set(bank.map(({ item }) => item));
  const itemNamed = itemMatcher([...used.difference(listed)]);
  return bank.map((row) => (used.has(row.item) ? row : { ...row, item: itemNamed(row.item) }));
}

/** In the order met. */
export function highestMarks(attempts: readonly Attempt[]): Map<string, number> {
  const highest = new Map<string, number>();
  for (const { marks } of attempts) for (const id in marks) highest.set(id, Math.max(highest.get(id) ?? 0, marks[id]));
  return highest;
}

/**
 * Every question of the sheet and every marked item, or undefined where no file describes any. The bank has the last
 * word, then the sheet, then the logs.
 */
export function describeItems(
  attempts: readonly Attempt[],
  { sheet = [], logs = [], bank }: { sheet?: MatrixItem[]; logs?: MatrixItem[]; bank?: readonly BankItem[] },
): MatrixItem[] | undefined {
  if (sheet.length === 0 && logs.length === 0 && !bank) return undefined;
  const highest = highestMarks(attempts);
  const itemNamed = itemMatcher([...highest.keys()]);
  const byId = (items: MatrixItem[]): Map<string, MatrixItem> =>
    new Map(items.map((item) => [itemNamed(item.id), item]));
  const inSheet = byId(sheet);
  const inLogs = byId(logs);
  const inBank = bankLookUp(bank);
  const ids = [...new Set([...inSheet.keys(), ...highest.keys()])];
  if (bank?.length && ids.length > 0 && sheet.length === 0 && !ids.some(inBank)) {
    throw new InputError(
      `The bank lists none of the marked items. It has ${quoted(bank[0].item)}, and the marks have ${quoted(ids[0])}.`,
    );
  }
  return ids.map((id): MatrixItem => {
    const { max: seen, maxInferred, ...described } = inSheet.get(id) ?? { max: 0, maxInferred: true };
    const { max, topic, family, options } = inBank(id) ?? {};
    const stated = max ?? (maxInferred ? inLogs.get(id)?.max : seen);
    return {
      ...described,
      id,
      ...(stated ? { max: stated } : { max: Math.max(seen, highest.get(id) ?? 0) || 1, maxInferred: true }),
      ...(topic !== undefined && { topic }),
      ...(family !== undefined && { family }),
      ...(options !== undefined && { options }),
    };
  });
}
