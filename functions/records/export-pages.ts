/** Cuts an export of attempts into pages. One long attempt is more than Lambda may return, so a page can end inside it. */
import type { LabelledAttempt } from "../../core/attempt.ts";
import { workedItems } from "../../core/attempt-scope.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { LoadedAttempt } from "./attempt-record.ts";
import { type OpenBank, openBank } from "./bank-record.ts";
import { withVersions } from "./bank-table.ts";
import { bankId, cohortId, testId, testOf } from "./ids.ts";
import { attemptsOf } from "./read-attempts.ts";
import type { Tenant } from "./tenant.ts";
import { type BankOrTestName, bankNameOf, testIdsOn } from "./tests.ts";

/** Keeps a page of short rows within the time that a request has. */
const ATTEMPTS_PER_PAGE = 2000;

export interface ExportPage {
  text: string;
  next?: string;
}

export type ExportQuery = BankOrTestName & { cohort?: string; cursor?: string };

export interface ExportSource {
  tenant: Tenant;
  bank: OpenBank;
  /** Ids. */
  tests: string[];
  cohort?: string;
}

export async function openExport(tenant: Tenant, query: ExportQuery): Promise<ExportSource> {
  const { test, cohort } = query;
  const bank = await openBank(tenant, bankId(await bankNameOf(tenant, query)));
  if (test === undefined) return { tenant, bank, tests: await testIdsOn(tenant, bank) };
  return { tenant, bank, tests: [testId(test)], cohort: cohort && cohortId(test, cohort) };
}

/** A cursor is the last attempt sent whole (if any), the one after it, and how many lines of that one were sent. */
export async function pageOfLines(
  { tenant, bank, tests, cohort }: ExportSource,
  cursor: string | undefined,
  linesOf: (attempt: LoadedAttempt) => string[],
  header = "",
): Promise<ExportPage> {
  const [after, partId, partSent] = cursor?.split(".") ?? [];
  let text = header;
  let bytes = Buffer.byteLength(header);
  let attempts = 0;
  let previous = after ?? "";
  for await (const loaded of attemptsOf(
    tenant,
    cohort ? [cohort] : tests.filter((id) => id >= testOf(previous)),
    after,
  )) {
    const endingAt = (line: number): ExportPage => ({ text, next: `${previous}.${loaded.id}.${line}` });
    const first = loaded.id === partId ? Number(partSent) : 0;
    if (++attempts > ATTEMPTS_PER_PAGE) return endingAt(first);
    const lines = linesOf({ ...loaded, attempt: asGiven(withVersions(loaded.attempt, loaded.record, bank)) });
    for (let line = first; line < lines.length; line++) {
      bytes += Buffer.byteLength(lines[line]);
      if (text && bytes > LIMITS.pageBytes) return endingAt(line);
      text += lines[line];
    }
    previous = loaded.id;
  }
  return { text };
}

/** What an adaptive attempt was given is what it reached, and not the whole of its pool. */
function asGiven(attempt: LabelledAttempt): LabelledAttempt {
  if (!attempt.adaptive || !attempt.items) return attempt;
  const worked = workedItems(attempt);
  return { ...attempt, items: attempt.items.filter((item) => worked.has(item)) };
}
