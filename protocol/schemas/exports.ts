import { z } from "zod";
import { name } from "../../core/field-schemas.ts";
import { bankOrTest, namingOne } from "./banks.ts";
import { object } from "./objects.ts";

const ATTEMPT_ID = "[0-9a-f]{24}(-[0-9a-f]{24}){2}";
const PLACE = `(${ATTEMPT_ID})?\\.${ATTEMPT_ID}\\.\\d{1,9}`;
const TABLE_CURSOR = new RegExp(`^${PLACE}(_\\d{1,7}){4}_[01]$`);
const LINES_CURSOR = new RegExp(`^${PLACE}$`);
const NOT_A_CURSOR = "This is not a cursor that an export gave";

export const exportTable = z.enum(["logs", "outcomes", "covariates"]);
export const exportPath = object({ table: exportTable });

const exportQueryWith = (cursor: RegExp) =>
  namingOne(
    object({ ...bankOrTest, cohort: name.optional(), cursor: z.string().regex(cursor, NOT_A_CURSOR).optional() }),
  ).refine(({ bank, cohort }) => bank === undefined || cohort === undefined, "A `cohort` is one of a `test`");

export const exportQuery = exportQueryWith(TABLE_CURSOR);
export const attemptsQuery = exportQueryWith(LINES_CURSOR);

export const statementsQuery = object({
  test: name,
  cohort: name.optional(),
  /** The system that student ids belong to. This server by default. */
  homePage: z.url().max(512).optional().describe("The `homePage` of each actor's account."),
  cursor: z.string().regex(LINES_CURSOR, NOT_A_CURSOR).optional(),
});
