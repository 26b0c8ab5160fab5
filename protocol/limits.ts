import { DATA_LIMITS } from "../core/limits.ts";

/** What the API accepts. Past these it refuses, and says which limit was met. */
export const LIMITS = {
  ...DATA_LIMITS,
  /** Lambda takes 6 MB a request, and a binary body grows by a third on its way there. */
  bodyBytes: 4 * 2 ** 20,
  /** From an attempt's token or from no credential, so that no one page can keep the server busy. */
  studentBodyBytes: 256 * 2 ** 10,
  streamIdLength: 64,
  eventsPerBatch: 2000,
  eventsPerAttempt: 20_000,
  /** The stored size of one attempt's events. */
  attemptBytes: 4 * 2 ** 20,
  /** The stored size of one attempt's marks and covariates, as the host records them. */
  markBytes: 512 * 2 ** 10,
  /** The stored size of one attempt's xAPI and Caliper results. */
  markStatementBytes: 2 * 2 ** 20,
  /** The names of a test's marked items, and of its covariates. */
  columnBytes: 2 ** 20,
  /** Where an attempt's list of visited items ends. Its events name the rest. */
  visitedBytes: 256 * 2 ** 10,
  /** In a bank, retired ones included, and so in a form or a pool. */
  bankItems: 20_000,
  /** A bank's table as JSON, with its items' earlier versions. */
  bankBytes: 3 * 2 ** 20,
  /** The tests that have been put on one bank, and their names. */
  bankTests: 2000,
  bankTestBytes: 512 * 2 ** 10,
  /** A test's or an attempt's own form and adaptive rules, as JSON. */
  sittingBytes: 512 * 2 ** 10,
  /** The latest that a student's history lists. */
  historyAttempts: 200,
  /** A model bundle's files, unpacked. */
  modelBytes: 128 * 2 ** 20,
  /** No answer is larger, so each fits Lambda's 6 MB once it is encoded. */
  answerBytes: 4 * 2 ** 20,
  /** Where a page of a long answer ends. */
  pageBytes: 3 * 2 ** 20,
  cohortPageSize: 500,
  feedPageSize: 200,
  /** In one uploaded marks sheet. */
  sheetStudents: 1500,
  sheetMarks: 100_000,
  sheetQuestions: 500,
  sheetFiles: 30,
  /** What an uploaded xlsx or gzip may unpack to. */
  sheetBytes: 16e6,
  /** A marks sheet as it was read, and its analysis, each as JSON. */
  storedSheetBytes: 16e6,
  /** Its corrected cells, joins and pairings, as JSON. */
  sheetOptionBytes: 256 * 2 ** 10,
  sheetsPerPage: 200,
  tokenSeconds: 24 * 3600,
  /** Requests a second for one attempt's or one cohort's tokens, at one server process. */
  tokenRate: 50,
  /** Requests a second for one tenant's API keys, at one server process. */
  hostRate: 5000,
  /** How many seconds' worth of requests may come at once. */
  burstSeconds: 10,
} as const;
