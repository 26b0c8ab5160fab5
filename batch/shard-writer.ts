import pLimit from "p-limit";
import { InputError } from "../core/errors.ts";
import type { ObjectStore } from "../store/object-store.ts";
import { type BatchJob, batchKeys, padded } from "./job.ts";
import { BlockWriter, hashInGroup, type ShardRow, studentHash } from "./row-blocks.ts";
import { GROUPS_A_SHARD, MAX_SHARD_BYTES } from "./sizes.ts";

/** Rows are written out once this many bytes of them are waiting. As many again may be added meanwhile. */
const BUFFER_BYTES = 96e6;
const WRITES_AT_ONCE = 16;

export interface ShardDestination {
  job: BatchJob;
  split: string;
  shards: number;
  /** Tells this writer's objects from those of others in the same split. */
  name: string;
}

/** An object is named after its writer, and then numbered. */
export const writerNameOf = (key: string): string => key.slice(key.lastIndexOf("/") + 1, key.lastIndexOf("-"));

/** Partitions rows by a hash of their student. Each shard is stored as a few numbered objects, its parts. */
export class ShardWriter {
  /** How many objects each shard has. */
  readonly parts: number[];
  readonly #store: ObjectStore;
  readonly #prefixOf: (shard: number) => string;
  readonly #buffers: BlockWriter[];
  readonly #sizes: number[];
  #writing: Promise<PromiseSettledResult<void>[]> = Promise.resolve([]);

  constructor(store: ObjectStore, { job, split, shards, name }: ShardDestination) {
    this.#store = store;
    this.#prefixOf = (shard) => `${batchKeys(job).rows(split, shard)}${name}-`;
    this.#buffers = Array.from({ length: shards }, () => new BlockWriter());
    this.parts = this.#buffers.map(() => 0);
    this.#sizes = this.#buffers.map(() => 0);
  }

  /** @param piece That of the student's log, where it is read in place. The row then goes to that piece's shard and group. */
  add(source: number, student: string, row: ShardRow, piece?: number): void {
    const shards = this.#buffers.length;
    if (piece !== undefined) {
      this.#buffers[piece % shards].add(source, hashInGroup(Math.floor(piece / shards), GROUPS_A_SHARD), row);
      return;
    }
    // Rows that name nobody are spread evenly.
    const hash = student === "" ? row.line : studentHash(student);
    this.#buffers[hash % shards].add(source, hash, row);
  }

  get isFull(): boolean {
    return this.#buffers.reduce((bytes, buffer) => bytes + buffer.bytes, 0) > BUFFER_BYTES;
  }

  /** Waits for the writes before, and starts to write what is waiting. */
  async flush(): Promise<void> {
    await this.written();
    const limit = pLimit(WRITES_AT_ONCE);
    const taken = this.#buffers.map((buffer) => buffer.take());
    for (const [shard, blocks] of taken.entries()) for (const { length } of blocks) this.#sizes[shard] += length;
    if (this.#sizes.some((bytes) => bytes > MAX_SHARD_BYTES)) {
      throw new InputError({ code: "job-shard-too-large", values: { megabytes: MAX_SHARD_BYTES / 1e6 } });
    }
    const write = async (blocks: Buffer[], shard: number): Promise<void> => {
      if (blocks.length > 0)
        await this.#store.put(this.#prefixOf(shard) + padded(this.parts[shard]++), Buffer.concat(blocks));
    };
    this.#writing = Promise.allSettled(taken.map((blocks, shard) => limit(write, blocks, shard)));
  }

  /** Settles only once no write is under way, so that a failed split can be erased. */
  async written(): Promise<void> {
    for (const result of await this.#writing) if (result.status === "rejected") throw result.reason;
  }
}
