/**
 * Ids are made from hashes of users' names: a test is `T`, a cohort `T-C` and an attempt `T-C-A`. They read as paths in
 * the store, so one listing finds a test's or a cohort's attempts, and a cohort's token is checked with no store call.
 */
import type { StartAttemptRequest } from "../../protocol/attempts.ts";
import { keySegment } from "../../store/object-store.ts";

export type AttemptNames = Pick<StartAttemptRequest, "test" | "student" | "attempt" | "cohort">;

export const testId = (test: string): string => keySegment(test);

/** A test that has not been put on a bank has the bank of its own name. */
export const bankId = (bank: string): string => testId(bank);

export const cohortId = (test: string, cohort?: string): string => `${testId(test)}-${keySegment(test, cohort ?? "")}`;

export const attemptId = ({ test, student, attempt, cohort }: AttemptNames): string =>
  `${cohortId(test, cohort)}-${keySegment(test, student, attempt ?? "")}`;

export const testOf = (id: string): string => id.split("-")[0];

export const cohortOf = (id: string): string => id.split("-", 2).join("-");

/** True of two ids that differ at most in their cohort. */
export const isSameAttempt = (a: string, b: string): boolean => a.split("-")[2] === b.split("-")[2];

export const idAsPath = (id: string): string => id.replaceAll("-", "/");

export const pathAsId = (path: string): string => path.replaceAll("/", "-");
