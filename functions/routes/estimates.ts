import type { Estimate } from "../../core/estimate.ts";
import { NEXT_CURSOR_HEADER } from "../../protocol/models.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { attemptPath, estimateQuery, scoreRequest, scoringContext } from "../../protocol/schemas/attempts.ts";
import { pageQuery } from "../../protocol/schemas/common.ts";
import { estimate } from "../../protocol/schemas/estimate.ts";
import { respondWithEtag } from "../http/etag.ts";
import { type Route, route } from "../http/route.ts";
import { exposureFor, readAttemptInBank, scorerInBank } from "../records/banks.ts";
import { testId, testOf } from "../records/ids.ts";
import { scoreAndOffer } from "../records/offers.ts";
import { currentModel, noModel } from "../records/publications.ts";
import { readScoringContext } from "../records/scoring-context.ts";
import { inherit, openTest, readSitting } from "../records/tests.ts";
import { recordWatcher } from "../records/watchers.ts";
import { modelPage } from "./models.ts";

export const estimateRoutes: Route[] = [
  route({
    name: "readEstimate",
    ...ROUTES.readEstimate,
    summary: "Read an attempt's estimate. Send If-None-Match to poll",
    allow: ["host", "cohort", "attempt:estimates"],
    params: attemptPath,
    query: estimateQuery,
    returns: estimate,
    async handle({ services, tenant, params, query, request }) {
      const read = await readAttemptInBank(tenant, params.attempt);
      const { attempt, version, bank } = read;
      // One reading is not watching, and a poll says which version it holds.
      if (request.headers.has("If-None-Match")) await recordWatcher(tenant, params.attempt);
      const model = read.model ?? noModel();
      const exposure = await exposureFor(tenant, testOf(params.attempt), attempt);
      return respondWithEtag(request, [version, `${exposure?.version}`, `${query.minutes}`], async () => {
        const scorer = await scorerInBank(tenant, bank, model, read.record.startedAt);
        const score = async (shares = exposure?.shares): Promise<Estimate> =>
          (await services.timeScoring(() => scorer.score([attempt], { ...query, exposure: shares, cache: true })))[0];
        const offers = exposure && query.minutes === undefined;
        return JSON.stringify(await (offers ? scoreAndOffer(tenant, read, exposure, score) : score()));
      });
    },
  }),
  route({
    name: "score",
    ...ROUTES.score,
    summary: "Score a log with its test's current model, and store nothing",
    allow: ["host"],
    json: scoreRequest,
    returns: estimate,
    async handle({ services, tenant, body: { minutes, student = "", events = [], ...rest } }) {
      const test = testId(rest.test);
      const { settings, bank } = await openTest(tenant, test);
      const scorer = await scorerInBank(tenant, bank, currentModel(bank.record) ?? noModel());
      const attempt = { student, events, ...rest, ...inherit(await readSitting(tenant, settings?.sitting), rest) };
      const exposure = (await exposureFor(tenant, test, attempt))?.shares;
      return (await services.timeScoring(() => scorer.score([attempt], { minutes, exposure })))[0];
    },
  }),
  route({
    name: "downloadModel",
    ...ROUTES.downloadModel,
    summary: `Download the attempt's model as a zip, in pages that ${NEXT_CURSOR_HEADER} links`,
    allow: ["host", "attempt:model"],
    params: attemptPath,
    query: pageQuery,
    returns: "application/zip",
    async handle({ tenant, params, query }) {
      const { model } = await readAttemptInBank(tenant, params.attempt);
      return modelPage(tenant, model ?? noModel(), query.cursor);
    },
  }),
  route({
    name: "readScoringContext",
    ...ROUTES.readScoringContext,
    summary: "Read what a device needs, besides the model, to give the attempt the estimate that the server does",
    allow: ["host", "attempt:model"],
    params: attemptPath,
    returns: scoringContext,
    handle: ({ tenant, params }) => readScoringContext(tenant, params.attempt),
  }),
];
