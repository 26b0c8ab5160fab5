import { z } from "zod";
import { listOf, name } from "../../core/field-schemas.ts";
import { LIMITS } from "../limits.ts";
import { PROBLEM_STATUS, type ProblemCode } from "../problem.ts";
import { marksLayout, message } from "./core-types.ts";
import { object } from "./objects.ts";

/** The server makes an id from one hash for each level: test, cohort, attempt. */
export const idPattern = (parts: number): RegExp => new RegExp(`^[0-9a-f]{24}(-[0-9a-f]{24}){${parts - 1}}$`);

export const attemptId = z.string().regex(idPattern(3), "This is not an attempt's id");
export const cohortId = z.string().regex(idPattern(2), "This is not a cohort's id");
export const testId = z.string().regex(idPattern(1), "This is not a cursor that a list gave");
export const modelHash = z.string().regex(/^[0-9a-f]{32}$/, "This is not a model's hash");
export const timestamp = z.string().meta({ format: "date-time" });
export const attemptGrant = z.enum(["estimates", "model"]);
export const attemptGrants = listOf(attemptGrant, attemptGrant.options.length);
export const tokenSeconds = z.int().min(1).max(LIMITS.tokenSeconds).optional();
export const minutesQuery = z.coerce.number().positive().optional().describe("Use only the first so many minutes.");
/** Where a page of a long answer begins. */
export const pageQuery = object({ cursor: z.coerce.number().int().min(0).max(1e6).default(0) });
export const nextPage = z.string().optional().describe("Present where there are more: send it as `cursor`.");

/** Like `z.record`, which would drop an item that is called `__proto__`. */
export function byName<T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> {
  const entry = z.tuple([name, value]);
  return z
    .custom<Record<string, T>>((input) => typeof input === "object" && input !== null && !Array.isArray(input), {
      error: "Expected an object",
    })
    .superRefine((record, context) => {
      if (Object.keys(record).length > LIMITS.columnsPerTest)
        return context.addIssue(`Expected at most ${LIMITS.columnsPerTest} values`);
      for (const pair of Object.entries(record)) {
        const issue = entry.safeParse(pair).error?.issues[0];
        if (issue) return context.addIssue({ code: "custom", path: [pair[0]], message: issue.message });
      }
    })
    .meta({ type: "object", additionalProperties: { ...z.toJSONSchema(value), $schema: undefined } });
}

export const ticket = object({
  /** Opaque, and safe in a URL or a storage key. */
  id: z.string(),
  token: z.string(),
  /** ISO 8601. */
  expiresAt: timestamp,
}).meta({ id: "Ticket" });

export const problem = object({
  status: z.int(),
  title: z.string(),
  /** The cause, in words. */
  detail: z.string(),
  code: z.enum(Object.keys(PROBLEM_STATUS) as ProblemCode[]),
  /** The cause as data, where it lies in what was sent. `wordMessage` words it for another reader. */
  reason: message.optional(),
  /** Where a marks sheet's layout is in doubt: the nearest reading, to correct and send back. */
  layout: marksLayout.optional(),
}).meta({ id: "Problem" });

export const health = object({ status: z.literal("ok") });
