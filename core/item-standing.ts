/** Which of a model's items are still what it learnt, and which may be served, given the bank and the checks of today. */

import type { Attempt } from "./attempt.ts";
import { type BankItem, versionOf } from "./bank/item.ts";
import type { Manifest } from "./bundle.ts";
import type { ChangedItem } from "./check/result.ts";
import type { Message } from "./messages/index.ts";
import { ownValue } from "./own-value.ts";

export interface ItemStanding {
  /** The same object for the same bank, so that what is worked out from it can be kept. */
  bank: BankIndex;
  /** Those that a check named, with the first reason of each. */
  named: ReadonlyMap<string, Message>;
  /** Why the model is not to be trusted on an item as this student saw it. Undefined where it is. */
  changeIn(id: string, attempt: Pick<Attempt, "versions">): Message | undefined;
  isRetired(id: string): boolean;
  /** False for an item that is retired or has changed. */
  isServable(id: string): boolean;
}

type BankIndex = ReadonlyMap<string, BankItem>;

const NO_BANK: readonly BankItem[] = [];
const bankIndexes = new WeakMap<readonly BankItem[], BankIndex>();

function indexBank(bank: readonly BankItem[] = NO_BANK): BankIndex {
  const index = bankIndexes.get(bank) ?? new Map(bank.map((row) => [row.item, row]));
  bankIndexes.set(bank, index);
  return index;
}

export function itemStanding(
  manifest: Pick<Manifest, "bank">,
  options: { bank?: readonly BankItem[]; changed?: readonly ChangedItem[] },
): ItemStanding {
  const trained = indexBank(manifest.bank);
  const bank = indexBank(options.bank ?? manifest.bank);
  const named = new Map<string, Message>(
    options.changed?.map(({ id, messages }) => [id, messages[0] ?? { code: "item-changed", values: {} }]),
  );
  function changeIn(id: string, { versions }: Pick<Attempt, "versions">): Message | undefined {
    if (!versions && bank === trained) return named.size > 0 ? named.get(id) : undefined;
    const before = trained.get(id);
    const now = bank.get(id) ?? before;
    const learnt = versionOf(before);
    const current = versionOf(now);
    const seen = versionOf({ version: ownValue(versions, id) ?? current });
    if (seen !== learnt) return { code: "item-other-version", values: { seen, learnt } };
    const isRekeyed = current === learnt && before?.key !== undefined && (now?.key ?? before.key) !== before.key;
    return isRekeyed ? { code: "item-other-key", values: {} } : named.get(id);
  }
  const isRetired = (id: string): boolean => (bank.get(id) ?? trained.get(id))?.retired === true;
  return { bank, named, changeIn, isRetired, isServable: (id) => !isRetired(id) && !changeIn(id, {}) };
}
