import { Duration } from "aws-cdk-lib";
import type { HttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import { type Metric, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Topic } from "aws-cdk-lib/aws-sns";
import type { StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";

/** Returns the topic that the alarms go to. */
export function addAlarms(
  scope: Construct,
  api: HttpApi,
  apiFunction: IFunction,
  jobs: StateMachine,
  checker: IFunction,
): Topic {
  const topic = new Topic(scope, "Alarms", { enforceSSL: true });
  // `enforceSSL` replaces the topic's default policy, which is what lets CloudWatch publish.
  topic.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
      actions: ["sns:Publish"],
      resources: [topic.topicArn],
      conditions: { StringEquals: { "aws:SourceAccount": topic.env.account } },
    }),
  );
  const alarm = (id: string, metric: Metric, threshold: number, alarmDescription: string): void =>
    metric
      .with({ period: Duration.minutes(5) })
      .createAlarm(scope, id, {
        threshold,
        alarmDescription,
        evaluationPeriods: 1,
        treatMissingData: TreatMissingData.NOT_BREACHING,
      })
      .addAlarmAction(new SnsAction(topic));
  alarm("ApiFaults", api.metricServerError(), 5, "The API is failing. Its function's log says where.");
  alarm("ApiThrottled", apiFunction.metricThrottles(), 1, "The account's Lambda concurrency has run out.");
  alarm("ApiSlow", api.metricLatency({ statistic: "p95" }), 5000, "One request in twenty takes over 5 seconds.");
  alarm("JobFailed", jobs.metricFailed(), 1, "A batch job's worker gave out. Start the job again to resume it.");
  alarm(
    "CheckFailing",
    checker.metricErrors(),
    3,
    "Models are not being checked. The checker's log says where it fails.",
  );
  return topic;
}
