/** Stores what was read from xAPI or Caliper, as far as the caller is trusted to say it. */
import pLimit from "p-limit";
import {
  endsOf,
  firstTimeOf,
  groupByAttempt,
  ignore,
  type KnownAttempt,
  namesItsAttempt,
  type ParsedStatements,
  type StatementGroup,
  type StatementOwner,
} from "../../formats/standards/parsed-statements.ts";
import { hasActions, type Statement } from "../../formats/standards/statement.ts";
import type { ProblemCode } from "../../protocol/problem.ts";
import { CALLS_AT_ONCE } from "../../store/object-store.ts";
import type { Caller } from "../auth/caller.ts";
import type { OnMarks } from "../checks/triggers.ts";
import { HttpError } from "../http/http-error.ts";
import { appendStatements, startAttempt } from "../records/attempts.ts";
import { announceVoid } from "../records/feed-markers.ts";
import { testId, testOf } from "../records/ids.ts";
import { readIfPresent } from "../records/read-attempts.ts";
import { attemptIdsOf } from "../records/students.ts";
import type { Tenant } from "../records/tenant.ts";
import { voidStatements } from "../records/voided.ts";

/** The test of statements that name none. */
const DEFAULT_TEST = "default";

export function recordStatements(
  tenant: Tenant,
  caller: Caller,
  parsed: ParsedStatements,
  onMarks: OnMarks,
): Promise<void> {
  return caller.kind === "host" ? recordForHost(tenant, parsed, onMarks) : recordForStudent(tenant, caller.id, parsed);
}

/** A token writes actions to its own attempt, whatever actor and context its statements name. */
async function recordForStudent(tenant: Tenant, attempt: string, parsed: ParsedStatements): Promise<void> {
  const statements = parsed.statements.map(({ statement }) => statement);
  ignore(parsed, "hostOnly", parsed.voided.size + statements.flatMap(hostPart).length);
  await appendStatements(tenant, attempt, statements.filter(hasActions).map(studentPart));
}

/** One student never causes a refusal, which would have the sender retry the whole batch, others' too, for ever. */
async function recordForHost(tenant: Tenant, parsed: ParsedStatements, onMarks: OnMarks): Promise<void> {
  await voidStatements(
    tenant,
    [...parsed.voided].flatMap((id) => [id, hostPartId(id)]),
  );
  if (parsed.voided.size > 0) await announceVoid(tenant);
  const unplaced = parsed.statements.map(({ owner }) => owner).filter((owner) => !namesItsAttempt(owner));
  const limit = pLimit(CALLS_AT_ONCE);
  const known = await limit.map(Map.groupBy(unplaced, ({ student }) => student).values(), (owners) =>
    knownAttempts(tenant, owners),
  );
  await limit.map(groupByAttempt(parsed.statements, known.flat()), (group) =>
    recordGroup(tenant, group, parsed, onMarks).catch((error: unknown) => {
      if (!isRefusal(error, "erased")) throw error;
      ignore(parsed, "erased", group.statements.length);
    }),
  );
}

async function recordGroup(
  tenant: Tenant,
  { owner, statements }: StatementGroup,
  parsed: ParsedStatements,
  onMarks: OnMarks,
): Promise<void> {
  const id = await startAttempt(tenant, { ...owner, test: owner.test ?? DEFAULT_TEST });
  if (statements.some(({ mark }) => mark !== undefined)) await onMarks(tenant, testOf(id));
  try {
    await appendStatements(
      tenant,
      id,
      statements.flatMap((one) => [studentPart(one), ...hostPart(one)]),
    );
  } catch (error) {
    if (!isRefusal(error, "attempt-full")) throw error;
    const marksFit = await appendStatements(tenant, id, statements.flatMap(hostPart)).then(
      () => true,
      (error: unknown) => (isRefusal(error, "attempt-full") ? false : Promise.reject(error)),
    );
    ignore(parsed, "attemptFull", (marksFit ? statements.filter(hasActions) : statements).length);
  }
}

const isRefusal = (error: unknown, code: ProblemCode): boolean => error instanceof HttpError && error.code === code;

/**
 * A statement is stored in two parts under two ids. A browser may send it first and the host's record store later:
 * its actions then count once, and nothing that the browser sends can stand in the way of its mark.
 */
function studentPart({ mark, covariates, timeAllowance, ...rest }: Statement): Statement {
  return rest;
}

function hostPart({ id, time, item, mark, covariates, timeAllowance }: Statement): Statement[] {
  if ((mark ?? covariates ?? timeAllowance) === undefined) return [];
  return [{ id: hostPartId(id), time, item, actions: [], mark, covariates, timeAllowance }];
}

/** In upper case, which no id that is read has. */
const hostPartId = (id: string): string => `HOST ${id}`;

/** The stored attempts that one student's statements might belong to. */
async function knownAttempts(tenant: Tenant, owners: StatementOwner[]): Promise<KnownAttempt[]> {
  const tests = new Set(owners.map(({ test }) => test && testId(test)));
  const ids = await attemptIdsOf(tenant, owners[0].student);
  const candidates = ids.filter((id) => tests.has(testOf(id)) || owners.some(({ attempt }) => attempt !== undefined));
  const found = await Promise.all(candidates.map((id) => readIfPresent(tenant, id)));
  return found.flatMap((one) => {
    if (!one) return [];
    const { student, test, attempt, cohort, startedAt } = one.record;
    return {
      owner: { student, test, attempt, cohort },
      start: Math.min(firstTimeOf(one.log.statements), Date.parse(startedAt) / 1000),
      ends: endsOf(one.log.statements),
    };
  });
}
