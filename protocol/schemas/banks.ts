import { z } from "zod";
import type { AdaptiveRules } from "../../core/adaptive/rules.ts";
import type { BankItem } from "../../core/bank/item.ts";
import { boundedNumber, listOf, name } from "../../core/field-schemas.ts";
import { LIMITS } from "../limits.ts";
import { byName, nextPage, testId } from "./common.ts";
import { schemaOf } from "./core-types.ts";
import { object, strictObject } from "./objects.ts";

const itemNames = listOf(name, LIMITS.bankItems);

const bankItem = schemaOf<BankItem>()(
  strictObject({
    item: name,
    max: boundedNumber.positive().optional(),
    topic: name.optional(),
    family: name.optional(),
    key: name.optional(),
    options: z.int().min(2).max(100).optional(),
    version: name.optional(),
    retired: z.boolean().optional(),
    /** From another IRT program. Only training reads them. */
    parameters: strictObject({
      a: boundedNumber.optional(),
      b: listOf(boundedNumber, 100).optional(),
      d: listOf(boundedNumber, 100).optional(),
      c: boundedNumber.optional(),
      scaling: boundedNumber.optional(),
      students: boundedNumber.optional(),
    }).optional(),
  }),
).meta({ id: "BankItem" });

const adaptiveRules = schemaOf<AdaptiveRules>()(
  strictObject({
    maxExposure: z.number().positive().max(1).optional(),
    topics: byName(boundedNumber.min(0)).optional(),
    exclude: itemNames.optional(),
    prior: strictObject({ mean: boundedNumber, sd: boundedNumber.positive() }).optional(),
    targetSe: boundedNumber.positive().optional(),
    minItems: z.int().min(0).optional(),
    maxItems: z.int().min(1).optional(),
  }),
).meta({ id: "AdaptiveRules" });

/** How a test is sat. An attempt takes these from its test when it starts, unless it gives its own. */
export const sittingFields = {
  /** The form, or an adaptive test's pool. */
  items: listOf(name, LIMITS.bankItems, 1).optional().describe("The form, or an adaptive test's pool."),
  /** In minutes, before any extra time. */
  timeLimit: z.number().positive().max(1e6).optional().describe("Minutes, before any extra time."),
  /** Present where items are chosen one at a time, by the estimate's `next`. */
  adaptive: adaptiveRules.optional(),
};

export const bankQuery = object({ bank: name });
export const bankRequest = strictObject({ bank: name, items: listOf(bankItem, LIMITS.bankItems) });

const bankFields = {
  bank: z.string(),
  /** The current model. */
  model: z.string().optional(),
};
export const bankDetail = object({
  ...bankFields,
  /** Those that have been put on it. */
  tests: z.array(z.string()),
  items: z.array(bankItem),
}).meta({ id: "Bank" });
export const listedBank = object({ ...bankFields, itemCount: z.int() });
export const bankList = object({ banks: z.array(listedBank), next: nextPage });

export const testQuery = object({ test: name });
export const testSettings = strictObject({
  test: name,
  /** The bank whose model scores it. By default that is a bank of the test's own name. */
  bank: name.optional(),
  ...sittingFields,
}).meta({ id: "TestSettings" });
export const listedTest = object({ test: z.string(), bank: z.string() });
export const testList = object({ tests: z.array(listedTest), next: nextPage });
export const listQuery = object({ cursor: testId.optional() });

export const cohortsQuery = object({ test: name, cursor: testId.optional() });
export const listedCohort = object({ id: z.string(), cohort: z.string() });
export const cohortList = object({ cohorts: z.array(listedCohort), next: nextPage });

/** Whose models or attempts are meant. */
export const bankOrTest = { bank: name.optional(), test: name.optional() };

export const namingOne = <Schema extends z.ZodType<{ bank?: string; test?: string }>>(schema: Schema): Schema =>
  schema.refine(({ bank, test }) => (bank === undefined) !== (test === undefined), "Give one of `test` and `bank`");
