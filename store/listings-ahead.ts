import { CALLS_AT_ONCE } from "./object-store.ts";

/**
 * Gives each of `subjects` with its listing, in order. The next few listings have already asked for their first page, so
 * many short ones cost a round trip together and not one each.
 */
export function* listingsAhead<Subject, Listed>(
  subjects: Subject[],
  list: (subject: Subject) => AsyncIterable<Listed>,
): Generator<[Subject, AsyncIterable<Listed>]> {
  for (let first = 0; first < subjects.length; first += CALLS_AT_ONCE)
    yield* subjects
      .slice(first, first + CALLS_AT_ONCE)
      .map((subject): [Subject, AsyncIterable<Listed>] => [subject, begun(list(subject))]);
}

function begun<Listed>(listing: AsyncIterable<Listed>): AsyncIterable<Listed> {
  const iterator = listing[Symbol.asyncIterator]();
  const first = iterator.next();
  // The caller may stop before it comes to this one.
  first.catch(() => undefined);
  return (async function* () {
    for (let next = await first; !next.done; next = await iterator.next()) yield next.value;
  })();
}
