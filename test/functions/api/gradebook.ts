/** Reads the feed to its end, as a gradebook does. Each call gives what is new. */
export function gradebook(host) {
  let cursor: string | undefined;
  return async () => {
    const attempts = [];
    for (let more = true; more; ) {
      const page = await host.readFeed(cursor);
      attempts.push(...page.attempts);
      ({ cursor, more } = page);
    }
    return attempts;
  };
}
