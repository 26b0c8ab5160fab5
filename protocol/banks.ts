/** Banks, and the tests that draw on them. Fields are in the schemas. */
import type { z } from "zod";
import type * as schemas from "./schemas/banks.ts";

export type Bank = z.infer<typeof schemas.bankDetail>;
export type ListedBank = z.infer<typeof schemas.listedBank>;
export type TestSettings = z.infer<typeof schemas.testSettings>;
export type ListedTest = z.infer<typeof schemas.listedTest>;
export type ListedCohort = z.infer<typeof schemas.listedCohort>;

/** A bank, or a test. A name alone is a test's. */
export type BankOrTest = string | { test: string } | { bank: string };
