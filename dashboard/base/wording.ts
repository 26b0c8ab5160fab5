/** Every word on screen comes from a table, whose entries a host may replace to translate it. */
import type { Message } from "../../core/messages/index.ts";
import { ownValue } from "../../core/own-value.ts";
import type { ProblemCode } from "../../protocol/problem.ts";

/** An entry is its text, or a function of the values that go into it. */
export type WordingTable = Record<string, string | ((values: never) => string)>;

/** Why a call failed, by the API's code. The API's own `detail` is for programmers, and is never shown. */
const FAILURES = {
  "failure.offline": "There is no connection to the server. Check your network, then try again.",
  "failure.access": "Your access has run out. Open this page again from your course.",
  "failure.forbidden": "You do not have access to this. Ask whoever looks after your course.",
  "failure.not-found": "This is no longer there. It may have been deleted.",
  "failure.no-model": "This test has no model yet. One is made after its first sitting.",
  "failure.too-large": "This is too large to send. Try a smaller file.",
  "failure.busy": "The server is busy. Wait a moment, then try again.",
  "failure.other": "That did not work. Try again.",
} satisfies WordingTable;

export const BASE_WORDING = {
  ...FAILURES,
  loading: "Loading…",
  tryAgain: "Try again",
  namesake: ({ name, number }: { name: string; number: number }) => `${name} ${number}`,
} satisfies WordingTable;

const FAILURE_BY_CODE: Partial<Record<ProblemCode, keyof typeof FAILURES>> = {
  unauthenticated: "failure.access",
  "token-expired": "failure.access",
  forbidden: "failure.forbidden",
  "not-found": "failure.not-found",
  erased: "failure.not-found",
  "no-model": "failure.no-model",
  "too-large": "failure.too-large",
  "rate-limited": "failure.busy",
  unavailable: "failure.busy",
};

export function failureKey(error: unknown): keyof typeof FAILURES {
  const { status, code }: { status?: number; code?: ProblemCode } = Object(error);
  return status === 0 ? "failure.offline" : ((code && FAILURE_BY_CODE[code]) ?? "failure.other");
}

/** A host's text may stand for a function, with `{name}` for each value, so that a translation can be a JSON file. */
const fill = (text: string, values: object): string =>
  text.replace(/\{(\w+)\}/g, (_, name: string) => String(ownValue(values as Record<string, unknown>, name) ?? ""));

export function withEntries<Words extends WordingTable>(english: Words, own?: WordingTable): Words {
  const entries = Object.entries(own ?? {}).flatMap(([key, entry]) => {
    if (entry === undefined) return [];
    const isTemplate = typeof entry === "string" && typeof english[key] === "function";
    return [[key, isTemplate ? (values: object) => fill(entry, values) : entry]];
  });
  return { ...english, ...Object.fromEntries(entries) };
}

/** A server's message by the table's entry `message.<code>`. Undefined where it has none. */
export function wordByEntry(words: WordingTable, { code, values }: Message): string | undefined {
  const entry: WordingTable[string] | undefined = words[`message.${code}`];
  return typeof entry === "function" ? entry(values as never) : entry && fill(entry, values);
}
