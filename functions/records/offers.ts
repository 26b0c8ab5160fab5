/**
 * A class works in step, so many may be told of an item before the first is seen to have it. An item therefore counts
 * toward exposure from when it is offered as `next`. The offer is kept in the attempt's record, where every server sees it.
 */
import type { Estimate } from "../../core/estimate.ts";
import { ignoreStoreFault } from "../../store/errors.ts";
import { attemptKey, attemptRecords, isTombstone, type LoadedAttempt } from "./attempt-record.ts";
import { changeBetween, countIf, countLater, type Exposure, less, type Tally } from "./exposure.ts";
import { testOf } from "./ids.ts";
import type { Tenant } from "./tenant.ts";

/** Past this many students, the offers of a few seconds hardly move a share, and need not take turns. */
const TAKE_TURNS_UNTIL = 500;
/** Each try that fails has found another item to be full. */
const MAX_TRIES = 12;

const offerIn = ({ next }: Estimate): string | undefined => (next?.stop ? undefined : next?.item);

/** An item is never held back from the attempt that it is offered to, whose own count may be what fills it. */
export const sharesFor = ({ offered }: LoadedAttempt["record"], { shares }: Exposure): Exposure["shares"] =>
  offered === undefined ? shares : { ...shares, [offered]: 0 };

/** Scores an adaptive attempt and counts its `next`. Exposure is only advice, so a fault in counting fails nothing. */
export async function scoreAndOffer(
  tenant: Tenant,
  { id, record }: LoadedAttempt,
  known: Exposure,
  score: (shares: Exposure["shares"]) => Promise<Estimate>,
): Promise<Estimate> {
  const test = testOf(id);
  let exposure = known;
  let estimate = await score(sharesFor(record, exposure));
  let counted: Tally | undefined;
  for (let tries = 0; !counted && tries < MAX_TRIES && exposure.students < TAKE_TURNS_UNTIL; tries++) {
    const offered = offerIn(estimate);
    if (offered === undefined || offered === record.offered) break;
    const tally = changeBetween(record, { ...record, offered });
    const agrees = async (latest: Exposure): Promise<boolean> => {
      if (latest.version !== exposure.version) estimate = await score(sharesFor(record, latest));
      exposure = latest;
      return offerIn(estimate) === offered;
    };
    const isCounted = await countIf(tenant, test, offered, { tally, agrees });
    if (isCounted === undefined) break;
    if (isCounted) counted = tally;
  }
  const offered = offerIn(estimate);
  if (offered === record.offered) return estimate;
  const change = await keepOffer(tenant, id, offered).catch(ignoreStoreFault);
  if (change) countLater(tenant, test, counted ? less(change, counted) : change);
  return estimate;
}

/** Gives what that changed, as the attempt may have moved on since it was read. */
async function keepOffer(tenant: Tenant, id: string, offered: string | undefined): Promise<Tally | undefined> {
  let change: Tally | undefined;
  await attemptRecords.update(tenant.store, attemptKey(tenant, id), (record) => {
    change = undefined;
    if (!record || isTombstone(record) || record.finishedAt) return record;
    const next = { ...record, offered };
    change = changeBetween(record, next);
    return next;
  });
  return change;
}
