/**
 * What a recurrent network reads. A row is one item's log, or a whole test's. Steps lie end to end in flat arrays, so
 * that rows cross threads without being rebuilt.
 */
export interface SequenceRows {
  count: number;
  /** Row r's steps are `starts[r]` up to `starts[r + 1]`. Every row has at least one. */
  starts: Int32Array;
  /** One token id a step. */
  tokens: Int32Array;
  /** steps × `numberWidth` values of about unit size, such as the log time gap. */
  numbers: Float32Array;
  numberWidth: number;
  /** count × `expertWidth` standardised expert features. */
  expert: Float32Array;
  expertWidth: number;
  /** The output head of each row: its item's index, or 0 where there is one head. */
  heads: Int32Array;
}
