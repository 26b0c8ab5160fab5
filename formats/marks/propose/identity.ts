/** Finds the columns that say who a row is about. A heading is believed where it is known, and the cells decide the rest. */
import { greatest } from "d3-array";
import { type ColumnRole, IDENTITY_ROLES } from "../../../core/cohort/layout.ts";
import { parseTimestamp } from "../../table/times.ts";
import type { GridRow } from "../grid.ts";
import { type ColumnHint, isClassName } from "../hints.ts";
import { MAX_MARK } from "../limits.ts";
import { type ColumnProfile, determines, isSerialNumber } from "./profile.ts";

/** Fewer different words than this may be the answers to a question. */
const FEW_NAMES = 6;

const mostly = ({ texts, filled }: ColumnProfile, pattern: RegExp | ((text: string) => boolean)): boolean =>
  texts.filter((text) => (pattern instanceof RegExp ? pattern.test(text) : pattern(text))).length > 0.7 * filled;
const isCode = (column: ColumnProfile): boolean =>
  column.kind === "text" && mostly(column, /^\S*\d\S*$/) && !mostly(column, /^\d+:\d\d/);
const isWords = (column: ColumnProfile): boolean =>
  (column.kind === "text" || (column.kind === "letters" && column.distinct > 0.8 * column.filled)) &&
  mostly(column, /^\p{L}[^:]{0,60}$/u) &&
  !isCode(column);

/** Beside an id, words are taken for names only if they are written as names are, and few come twice. */
const areNames = (column: ColumnProfile, students = column.filled): boolean =>
  column.distinct > 0.6 * students &&
  mostly(column, /^[\p{Lu}\p{Lo}]\S*((,? \S+){0,3},? [\p{Lu}\p{Lo}]\S*)?$/u) &&
  (column.distinct >= FEW_NAMES || column.column < 3 || mostly(column, / /));

/** Whether the names of several words that come again are each told apart by one word more. */
const isToldApart = (name: ColumnProfile, next?: ColumnProfile): boolean =>
  next !== undefined &&
  name.distinct < 0.9 * name.filled &&
  mostly(next, /^\p{Lu}\S+$/u) &&
  new Set(name.texts.map((text, row) => `${text} ${next.texts[row]}`)).size >= name.filled;

const areClasses = (column: ColumnProfile): boolean =>
  column.kind === "text" &&
  mostly(column, (text) => (isClassName(text) && !/^\d+ /.test(text)) || /^\d\d?\p{L}$/u.test(text));

/**
 * @param columns Those that are not questions or totals.
 * @param students About how many students the profiled rows hold, where that is fewer than the rows.
 */
export function identityRoles(columns: readonly ColumnProfile[], students?: number): Map<number, ColumnRole> {
  const roles = new Map<ColumnProfile, ColumnRole>();
  const having = (role: ColumnRole): ColumnProfile[] =>
    [...roles.keys()].filter((column) => roles.get(column) === role);
  const assign = (role: ColumnRole, ...found: (ColumnProfile | undefined)[]): void => {
    for (const column of found) if (column) roles.set(column, role);
  };
  const hinted = (hint: ColumnHint): ColumnProfile[] => columns.filter((column) => column.hint === hint);
  const free = (): ColumnProfile[] => columns.filter((column) => !roles.has(column) && !column.hint);
  for (const column of columns) for (const role of IDENTITY_ROLES) if (column.hint === role) roles.set(column, role);
  if (having("email").length === 0)
    assign(
      "email",
      columns.find(
        ({ kind, hint, distinct, filled }) =>
          kind === "email" && (hint ?? "other") === "other" && distinct > (students ?? filled) / 3,
      ),
    );
  const hasEmails = having("email").some(({ kind }) => kind === "email");
  // A scanner writes 0 for everyone who bubbled no id, and a form "anonymous" for every address.
  for (const id of [...having("id"), ...(hasEmails ? [] : having("email"))])
    if (id.distinct === 1 && id.filled > 2 && roles.size > 1 && students === undefined) roles.delete(id);
  if (having("id").length === 0) assign("id", ...hinted("person"));
  else if (having("name").length === 0) assign("name", ...hinted("person"));
  if (having("group").length === 0) assign("group", ...hinted("form"));

  const varies = ({ distinct, filled, texts }: ColumnProfile, share = 0.45): boolean =>
    filled >= 0.7 * texts.length && distinct > share * (students ?? filled);
  const isGroup = (column: ColumnProfile): boolean => areClasses(column) && !varies(column, 0.5);
  const [firstName] = having("firstName");
  const beside = (other?: ColumnProfile): ColumnProfile | undefined =>
    other &&
    free().find(
      (column) =>
        Math.abs(column.column - other.column) === 1 &&
        (isWords(column) || (isCode(column) && isCode(other))) &&
        varies(column, 0.2),
    );
  if (having("lastName").length + having("name").length === 0) assign("lastName", beside(firstName));
  const headedAsNames = [having("name"), having("firstName"), having("lastName"), hinted("person")].flat();
  if (headedAsNames.every(({ filled }) => filled === 0)) {
    const hasId = having("id").length > 0;
    const words = free().filter(
      (column) => isWords(column) && varies(column) && (!hasId || areNames(column, students)),
    );
    // Among a few students, one-word answers vary as names do.
    const full = words.find((column) => mostly(column, / /) && column.distinct >= words[0].distinct);
    const mayBeAnswers =
      words[0] && mostly(words[0], /^\S+$/) && (words[0].distinct < FEW_NAMES || words[0].kind === "letters");
    const name = mayBeAnswers ? (full ?? words[0]) : words[0];
    const second = name && (mostly(name, /^\S+$/) || isToldApart(name, beside(name))) ? beside(name) : undefined;
    if (second) assign("lastName", second);
    assign(second ? "firstName" : "name", name);
  }
  // A form numbers its responses, in the order that they came.
  const isTimed = columns.some(({ kind }) => kind === "date");
  const hasNames = [...roles].some(([{ filled }, role]) => /name/i.test(role) && filled > 0);
  for (const id of (hasEmails || hasNames) && isTimed ? having("id") : [])
    if (/^id$/i.test(id.heading) && id.low === 1 && id.high === id.filled) roles.delete(id);
  const namesAreKnown = columns.some(({ hint }) => hint === "name" || hint === "lastName" || hint === "firstName");
  const namesRepeat = having("name").some(({ distinct, filled }) => distinct < (students ?? filled));
  const names = [...roles].flatMap(([column, role]) => (/name/i.test(role) ? column : []));
  const isNamed = names.some((column) => column.hint || column.distinct >= FEW_NAMES || mostly(column, / /));
  if (having("id").length === 0 && !hasEmails && (!namesAreKnown || namesRepeat)) {
    const candidates = free().filter((column) => varies(column, isNamed ? 0.6 : 1 / 3) && !isGroup(column));
    // A number for each submission differs on every row, and runs on without gaps. A student's need do neither.
    const isUnbroken = ({ low, high, distinct }: ColumnProfile): number => Number(high - low < distinct);
    const numbers = candidates
      .filter(isSerialNumber)
      .sort((a, b) => a.distinct - b.distinct || isUnbroken(a) - isUnbroken(b));
    const fallback =
      names.length > 0
        ? undefined
        : greatest(
            columns.filter((column) => !roles.has(column) && column.kind !== "date" && varies(column)),
            ({ distinct }) => distinct,
          );
    assign("id", candidates.find(isCode) ?? (isNamed ? undefined : (numbers[0] ?? fallback)));
  }
  // A long number beside each name is how another paper may list them.
  const isRegistered = (column: ColumnProfile): boolean =>
    isSerialNumber(column) &&
    column.low > MAX_MARK &&
    column.distinct === (students ?? column.texts.length) &&
    column.high - column.low >= column.distinct &&
    names.some((name) => Math.abs(name.column - column.column) === 1);
  if (having("id").length === 0 && !hasEmails && isNamed && !namesRepeat) assign("id", free().find(isRegistered));
  // A student's name does not change between their attempts, as their answers do.
  const [key] = [...having("id"), ...having("email")];
  for (const name of key && !isNamed ? names : []) if (!determines(key.texts, name.texts)) roles.delete(name);
  if (having("group").length === 0) assign("group", free().find(isGroup));
  return new Map([...roles].map(([{ column }, role]) => [column, role]));
}

/** Where an id comes again, a column that numbers or dates that student's rows shows them to be attempts. */
export function attemptRole(
  columns: readonly ColumnProfile[],
  roles: ReadonlyMap<number, ColumnRole>,
  body: readonly GridRow[],
): [number, ColumnRole] | undefined {
  const taken = [...roles.values()];
  // A name may be two students', whenever they sat.
  const id = columns.find(
    (column) => ["id", "email"].includes(roles.get(column.column) ?? "") && column.filled > 0 && !isWords(column),
  );
  if (!id || taken.includes("attempt") || taken.includes("started")) return undefined;
  const repeats = [...Map.groupBy(body, ({ cells }) => cells[id.column])]
    .filter(([text, { length }]) => text && length > 1)
    .map(([, rows]) => rows);
  // Seats are numbered from 1 in every class.
  if (id.low === 1 && !id.hint && repeats.length > id.distinct / 2) return undefined;
  const holds = (column: number, test: (texts: string[]) => boolean): boolean =>
    repeats.length > 0 &&
    repeats.filter((rows) => test(rows.map(({ cells }) => cells[column] ?? ""))).length >= 0.7 * repeats.length;
  const free = columns.filter(({ column }) => !roles.has(column));
  const isCount = (texts: string[]): boolean =>
    texts
      .map(Number)
      .sort((a, b) => a - b)
      .every((number, index) => number === index + 1);
  const counter = free.find(
    ({ column, kind, low, values }) =>
      kind === "number" &&
      low === 1 &&
      values.filter((value) => value > 1).length <=
        body.length - new Set(body.map(({ cells }) => cells[id.column])).size &&
      holds(column, isCount),
  );
  const date = free.find(({ column, kind }) => kind === "date" && holds(column, (texts) => new Set(texts).size > 1));
  // A few answers of 1 and 2 can pass for a count, so times are believed first.
  const isTimed =
    date && holds(date.column, (texts) => new Set(texts.map((text) => parseTimestamp(text)?.seconds)).size > 1);
  return counter && !isTimed ? [counter.column, "attempt"] : date && [date.column, "started"];
}
