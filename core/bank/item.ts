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
  /** Read in training only. */
  parameters?: ItemParameters;
}

/** An item that nobody gave a version is in its first. Spreadsheets and pandas rewrite 2 as 2.0, so those are one version. */
export const versionOf = (item?: { version?: string }): string => item?.version?.replace(/^(\d+)[.,]0$/, "$1") ?? "1";

/**
 * An item's parameters from another IRT program, as a or slope, with either difficulties or intercepts:
 *
 *   P(k | θ) ∝ exp(scaling · a · Σ up to step k of (θ − b[step]))   or   exp(scaling · (k · a · θ + d[k]))
 */
export interface ItemParameters {
  /** The slope. 1 by default, as in the Rasch model. */
  a?: number;
  /** The difficulty, or that of each step of a partial-credit item. */
  b?: number[];
  /** The intercept, or that of each score above 0. */
  d?: number[];
  /** The lower asymptote. */
  c?: number;
  /** The constant D, where the row states it: 1, or 1.7 for the normal metric. */
  scaling?: number;
  /** How many students they were calibrated on. */
  students?: number;
}
