import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { bankOrTest, namingOne } from "./banks.ts";
import { modelHash, timestamp } from "./common.ts";
import { object, strictObject } from "./objects.ts";

const MAX_PARTS = Math.ceil(LIMITS.modelBytes / LIMITS.pageBytes);

export const modelPartPath = object({ model: modelHash, part: z.coerce.number().int().min(0).lt(MAX_PARTS) });
export const modelPath = object({ model: modelHash });
export const modelsQuery = namingOne(object(bankOrTest));

export const publishRequest = namingOne(
  strictObject({
    ...bankOrTest,
    /** The bundle's content hash. */
    model: modelHash,
    /** How many parts of its zip were uploaded. */
    parts: z
      .int()
      .min(0)
      .max(MAX_PARTS)
      .optional()
      .describe("How many were uploaded. None for a model already stored."),
    /** Publish only over this model or, given `null`, only where there is none. */
    ifCurrent: modelHash.nullish().describe("Publish only over this model or, given null, only where there is none."),
  }),
);

export const rollbackRequest = namingOne(
  strictObject({
    ...bankOrTest,
    /** The model to withdraw. Naming it makes a retry harmless. */
    from: modelHash,
  }),
);

export const withdrawRequest = namingOne(strictObject({ ...bankOrTest, model: modelHash }));
export const rescoreRequest = namingOne(strictObject(bankOrTest));

export const publication = object({
  /** The bundle's content hash. */
  model: z.string(),
  /** ISO 8601. */
  publishedAt: timestamp,
  withdrawnAt: timestamp.optional(),
  /** When finished attempts were last moved on to it. */
  rescoredAt: timestamp.optional(),
});

export const modelHistory = object({
  /** The bank that the models belong to. A test that has not been put on one has the bank of its own name. */
  bank: z.string(),
  /** Where the request named one. */
  test: z.string().optional(),
  /** The model that new attempts get. Absent until one is published. */
  current: z.string().optional(),
  /** Oldest first, without those withdrawn. */
  published: z.array(publication),
  /** Every publication, oldest first. */
  history: z.array(publication),
}).meta({ id: "ModelHistory" });
