/**
 * Date libraries need to be told the format, and `Date.parse` guesses: it takes 01/03 month first, and a time without a
 * zone in the machine's own, so that one log would give different gaps on different machines.
 */

/** Seconds since 1970, or since midnight where there is no date. A time without a zone is taken as UTC. */
export interface Timestamp {
  /** Read day first, where the date is all numbers. NaN if only `monthFirst` is a real date. */
  seconds: number;
  /** For a date such as 01/02/2024, the other reading. NaN if that is not a real date. */
  monthFirst?: number;
}

const CLOCK = /(?:^|[t\s,]+|\s+at\s+)(\d{1,3}):(\d\d)(?::(\d\d))?(?:[.,](\d+))?\s*(?:([ap])\.?m\.?)?\s*(.*)$/;
const ZONE = /^(?:z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?:\s*[([].*[)\]])?$/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MAX_LENGTH = 100;

/** A log's rows share a few dates. */
const knownDates = new Map<string, Timestamp | undefined>();

/**
 * Reads `2024-03-01T09:30:00.250Z`, `01/03/2024 9:30:00 AM`, `1 March 2024, 09:30`, `Fri, 01 Mar 2024 09:30:00 GMT` and
 * the like. With no date, `1:02:03` is hours, minutes and seconds, and `02:03.5` is minutes and seconds.
 */
export function parseTimestamp(text: string): Timestamp | undefined {
  const lower = text.toLowerCase();
  const clock = text.length <= MAX_LENGTH ? CLOCK.exec(lower) : null;
  if (!clock) return undefined;
  const [, first, second, third, fraction = "0", half, zone] = clock;
  const isStopwatch = clock.index === 0 && third === undefined && !half;
  const [hours, minutes, seconds] = isStopwatch ? [0, +first, +second] : [+first, +second, +(third ?? 0)];
  if (seconds > 60 || (!isStopwatch && minutes > 59) || hours > (half ? 12 : clock.index ? 24 : 999)) return undefined;
  const offset = ZONE.exec(zone);
  const date = clock.index === 0 ? { seconds: 0 } : dateOf(lower.slice(0, clock.index));
  if (!offset || !date) return undefined;
  const ahead = (offset[1] === "-" ? -1 : 1) * (+(offset[2] ?? 0) * 3600 + +(offset[3] ?? 0) * 60);
  const hour = half ? (hours % 12) + (half === "p" ? 12 : 0) : hours;
  const time = hour * 3600 + minutes * 60 + seconds + +fraction / 10 ** fraction.length - ahead;
  return {
    seconds: date.seconds + time,
    monthFirst: date.monthFirst === undefined ? undefined : date.monthFirst + time,
  };
}

function dateOf(text: string): Timestamp | undefined {
  if (knownDates.size > 1000) knownDates.clear();
  if (!knownDates.has(text)) knownDates.set(text, parseDate(text));
  return knownDates.get(text);
}

function parseDate(text: string): Timestamp | undefined {
  const parts = text.replace(WEEKDAY, "").match(/\d+|[a-z]{3,}/g);
  if (parts?.length !== 3) return undefined;
  const named = parts.findIndex((part) => MONTHS.includes(part.slice(0, 3)));
  const [a, b, c] = parts.map((part, index) => (index === named ? MONTHS.indexOf(part.slice(0, 3)) + 1 : Number(part)));
  if (named !== 0 && parts[0].length === 4) return real({ seconds: midnight(a, b, c) });
  if (named >= 0) return real({ seconds: named === 0 ? midnight(c, a, b) : midnight(c, b, a) });
  return real({ seconds: midnight(c, b, a), monthFirst: midnight(c, a, b) });
}

function midnight(year: number, month: number, day: number): number {
  const date = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / 1000 : Number.NaN;
}

function real(date: Timestamp): Timestamp | undefined {
  return Number.isNaN(date.seconds) && Number.isNaN(date.monthFirst ?? Number.NaN) ? undefined : date;
}
