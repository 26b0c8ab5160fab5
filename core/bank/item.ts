/** A row of a bank table: what is known of an item apart from anyone's marks. */
export interface BankItem {
  item: string;
  max?: number;
  topic?: string;
  /** Shared by items that are variants of one question. */
  family?: string;
  /** As `normaliseKey` spells it. */
  key?: string;
  /** How many options there are to choose from. */
  options?: number;
  /** Any text. It changes whenever the item is edited, and what was learnt of one version is not trusted for another. */
  version?: string;
  /** A retired item is never served. Attempts that already had it are scored as before. */
  retired?: boolean;
}
