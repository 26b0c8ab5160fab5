/** A shard's rows as the inputs that the readers take, for a group of its students at a time. */
import { sum } from "d3-array";
import { clamp } from "../core/maths.ts";
import { type OpenInputs, type ParsedAttempts, parsedAttempts } from "../formats/logs/assemble.ts";
import type { Table } from "../formats/table/table.ts";
import { rowsOfPiece } from "./file-ranges.ts";
import type { SplitPlan } from "./records.ts";
import { bucketGroups, decodeRows, rowsBySource, type ShardPart } from "./row-blocks.ts";
import { GROUPS_A_SHARD } from "./sizes.ts";

/** Each group reads every file's header afresh, which is worth it only for so many bytes of rows. */
const LEAST_BYTES_A_FILE = 100_000;

/** Whether each group is a piece of a log, read where it lies. */
export const isInPlace = ({ sources }: SplitPlan): boolean => sources.some(({ pieces }) => pieces);

export function* groupsOf(plan: SplitPlan, shard: number, parts: ShardPart[]): Generator<OpenInputs> {
  const { sources, shards } = plan;
  const worthwhile = Math.floor(sum(parts, ({ body }) => body.length) / sources.length / LEAST_BYTES_A_FILE);
  const count = isInPlace(plan) ? GROUPS_A_SHARD : clamp(worthwhile, 1, GROUPS_A_SHARD);
  const bySource = rowsBySource(parts);
  const grouped = sources.map((_, source) => bucketGroups(bySource.get(source) ?? Buffer.alloc(0), count));
  for (let group = 0; group < count; group++) {
    const inputs: OpenInputs = { logs: [] };
    for (const [source, { role, name, head, items, pieces }] of sources.entries()) {
      const stored = decodeRows(grouped[source][group]);
      const table: Table | undefined = head && {
        ...head,
        batches: pieces ? rowsOfPiece(head, pieces[group * shards + shard]) : stored,
      };
      const ready = (): ParsedAttempts =>
        parsedAttempts(
          name,
          [...stored].flat().map(({ cells }) => JSON.parse(cells[1])),
        );
      if (role === "logs") inputs.logs.push(table ?? ready());
      else if (role === "marks") inputs.marks = { ...ready(), items };
      else if (table) inputs[role] = [...(inputs[role] ?? []), table];
    }
    yield inputs;
  }
}
