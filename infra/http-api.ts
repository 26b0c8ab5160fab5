import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import {
  type DomainMappingOptions,
  HttpApi,
  HttpRoute,
  HttpRouteKey,
  LogGroupLogDestination,
} from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { acknowledge } from "./access.ts";
import { logGroup } from "./function.ts";

/** No address, path or header, and so nothing of any student. */
const ACCESS_LOG = {
  requestId: "$context.requestId",
  time: "$context.requestTime",
  method: "$context.httpMethod",
  status: "$context.status",
  milliseconds: "$context.responseLatency",
  error: "$context.error.message",
};

export function httpApi(scope: Construct, rate: number, domain?: DomainMappingOptions): HttpApi {
  const api = new HttpApi(scope, "Http", {
    apiName: scope.node.path.replaceAll("/", "-"),
    createDefaultStage: false,
  });
  api.addStage("Stage", {
    autoDeploy: true,
    domainMapping: domain,
    throttle: { rateLimit: rate, burstLimit: Math.min(2 * rate, 5000) },
    accessLogSettings: {
      destination: new LogGroupLogDestination(logGroup(scope, "HttpLogs")),
      format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
    },
  });
  return api;
}

export function routeAllTo(api: HttpApi, handler: IFunction): void {
  const integration = new HttpLambdaIntegration("Api", handler);
  new HttpRoute(api, "Everything", { httpApi: api, routeKey: HttpRouteKey.DEFAULT, integration });
  acknowledge(api, "APIG4", "The app itself checks an API key or a signed token on every route that holds data.");
}
