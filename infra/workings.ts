import { Duration, RemovalPolicy, Stack, Token } from "aws-cdk-lib";
import type { DomainMappingOptions, HttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import { Rule, RuleTargetInput, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction as LambdaTarget } from "aws-cdk-lib/aws-events-targets";
import { Architecture, type Function as LambdaFunction } from "aws-cdk-lib/aws-lambda";
import type { Bucket } from "aws-cdk-lib/aws-s3";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import type { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import type { StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import {
  AWS_ENVIRONMENT,
  checkedOrigin,
  DEFAULT_RETENTION_DAYS,
  ENVIRONMENT,
  TENANT_NAME,
} from "../functions/settings.ts";
import { acknowledge, allow, grantApi, grantChecker, grantWorker } from "./access.ts";
import { addAlarms } from "./alarms.ts";
import { lambdaCode, packagedHandlers } from "./code.ts";
import { nodeFunction } from "./function.ts";
import { type GpuOptions, GpuQueue } from "./gpu.ts";
import { httpApi, routeAllTo } from "./http-api.ts";
import { addMetrics } from "./metrics.ts";
import { jobStateMachine } from "./state-machine.ts";
import { dataBucket } from "./storage.ts";

export interface WorkingsProps {
  /** The sites whose pages may call the API, such as `https://lms.example.org`. */
  origins?: string[];
  /** Each gets a generated API key and data of its own. One, named `default`, unless given. */
  tenants?: string[];
  /** How long an attempt or a marks sheet is kept after its last change: 400 days by default. */
  retentionDays?: number;
  /** The API's limit over all callers: 1,000 by default. */
  requestsPerSecond?: number;
  /** How many shards of one job Lambda scores at once: 50 by default. */
  jobConcurrency?: number;
  alarmEmail?: string;
  /** Adds a GPU queue for batch jobs. Deploying it needs Docker. */
  gpu?: boolean | GpuOptions;
  /** A custom domain for the API. */
  domain?: DomainMappingOptions;
  /** x86-64 by default. */
  architecture?: Architecture;
  /** A folder of bundled handlers to deploy in place of the package's own. */
  handlers?: string;
}

/** Their ARNs must fit in Lambda's 4 KB of environment. */
const MAX_TENANTS = 15;

/**
 * The API, its storage and batch scoring. Every one of `WorkingsProps` is optional.
 *
 * @throws Error at synthesis, where a tenant's name, an origin or a number is out of range.
 * @example
 * const workings = new Workings(this, "Workings", { origins: ["https://lms.example.org"] });
 * workings.apiKeys.default.grantRead(myServer);
 */
export class Workings extends Construct {
  /** The API's own address, whether or not it also has a custom domain. */
  readonly url: string;
  /** Each tenant's API key. */
  readonly apiKeys: Record<string, Secret>;
  readonly bucket: Bucket;
  readonly api: HttpApi;
  readonly apiFunction: LambdaFunction;
  readonly jobFunction: LambdaFunction;
  readonly checkFunction: LambdaFunction;
  readonly jobs: StateMachine;
  readonly alarms: Topic;

  constructor(scope: Construct, id: string, props: WorkingsProps = {}) {
    super(scope, id);
    // Whatever the app's own flags: the other way is an ACL, which S3 has deprecated.
    this.node.setContext("@aws-cdk/aws-s3:serverAccessLogsUseBucketPolicy", true);
    const {
      tenants = ["default"],
      retentionDays = DEFAULT_RETENTION_DAYS,
      requestsPerSecond = 1000,
      jobConcurrency = 50,
    } = props;
    const { handlers = packagedHandlers(), architecture = Architecture.X86_64 } = props;
    const gpuOptions = props.gpu === true ? {} : props.gpu || undefined;
    checkTenants(tenants);
    checkCount("retentionDays", retentionDays, 1, 36_500);
    checkCount("requestsPerSecond", requestsPerSecond, 1, 1_000_000);
    checkCount("jobConcurrency", jobConcurrency, 1, 1000);
    checkCount("gpu.workers", gpuOptions?.workers ?? 2, 2, 250);
    const origins = (props.origins ?? []).map((text) => (Token.isUnresolved(text) ? text : checkedOrigin(text)));

    this.api = httpApi(this, requestsPerSecond, props.domain);
    this.url = this.api.apiEndpoint;
    // The API serves the dashboard, which uploads to the bucket.
    const domain = props.domain?.domainName.domainNameRef.domainName;
    const ownOrigins = [this.url, ...(domain ? [`https://${domain}`] : [])];
    const mapping = props.domain?.mappingKey && { domain, prefix: `/${props.domain.mappingKey}` };
    this.bucket = dataBucket(this, retentionDays, [...origins, ...ownOrigins]);
    const common = { code: lambdaCode(this, handlers, architecture), architecture };
    const bucketSetting = { [ENVIRONMENT.bucket]: this.bucket.bucketName };

    const worker = nodeFunction(this, "Worker", {
      ...common,
      handler: "jobs.handler",
      // The most that a new account may ask for.
      memorySize: 3008,
      timeout: Duration.minutes(15),
      environment: bucketSetting,
    });
    grantWorker(worker.role, this.bucket);
    // Uploads go straight to the bucket, and one may hold a student who has been erased.
    new Rule(this, "Sweep", {
      schedule: Schedule.rate(Duration.minutes(15)),
      targets: [new LambdaTarget(worker.handler, { event: RuleTargetInput.fromObject({ step: "sweep" }) })],
    });
    const gpu = gpuOptions && new GpuQueue(this, "Gpu", { ...gpuOptions, bucket: this.bucket, handlers });
    this.jobFunction = worker.handler;
    this.jobs = jobStateMachine(this, { worker: worker.handler, concurrency: jobConcurrency, gpu });

    // The API's Lambda is frozen once it has answered, so it only notes that marks have come.
    const checker = nodeFunction(this, "Checker", {
      ...common,
      handler: "checks.handler",
      memorySize: 1769,
      timeout: Duration.minutes(5),
      environment: bucketSetting,
      // The next minute's call does whatever this one left.
      retryAttempts: 0,
    });
    grantChecker(checker.role, this.bucket);
    new Rule(this, "Check", {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaTarget(checker.handler)],
    });
    this.checkFunction = checker.handler;

    const signing = this.generatedSecret("SigningSecret", "Signs Workings' tokens");
    const keyOf = (tenant: string): Secret => this.generatedSecret(`ApiKey-${tenant}`, `Workings API key: ${tenant}`);
    this.apiKeys = Object.fromEntries(tenants.map((tenant) => [tenant, keyOf(tenant)]));
    const keyArns = Object.fromEntries(tenants.map((tenant) => [tenant, this.apiKeys[tenant].secretArn]));
    const api = nodeFunction(this, "Api", {
      ...common,
      handler: "api.handler",
      // Lambda gives a whole core at this size.
      memorySize: 1769,
      timeout: Duration.seconds(29),
      environment: {
        ...bucketSetting,
        [ENVIRONMENT.origins]: origins.join(),
        [AWS_ENVIRONMENT.secretArn]: signing.secretArn,
        [AWS_ENVIRONMENT.apiKeyArns]: Stack.of(this).toJsonString(keyArns),
        [AWS_ENVIRONMENT.stateMachineArn]: this.jobs.stateMachineArn,
        ...(mapping && { [AWS_ENVIRONMENT.mapping]: Stack.of(this).toJsonString(mapping) }),
        ...(gpu && { [AWS_ENVIRONMENT.gpuWorkers]: String(gpu.workers) }),
      },
    });
    grantApi(api.role, this.bucket);
    allow(api.role, ["secretsmanager:GetSecretValue"], [signing.secretArn, ...Object.values(keyArns)]);
    allow(api.role, ["states:StartExecution"], [this.jobs.stateMachineArn]);
    this.apiFunction = api.handler;
    routeAllTo(this.api, api.handler);

    addMetrics(this, api.handler.logGroup);
    this.alarms = addAlarms(this, this.api, api.handler, this.jobs, checker.handler);
    if (props.alarmEmail) this.alarms.addSubscription(new EmailSubscription(props.alarmEmail));
  }

  private generatedSecret(id: string, description: string): Secret {
    const secret = new Secret(this, id, {
      description,
      generateSecretString: { passwordLength: 48, excludePunctuation: true },
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    acknowledge(secret, "SMG4", "Hosts and students hold what depends on it, so it is changed by hand.");
    return secret;
  }
}

function checkTenants(tenants: string[]): void {
  checkCount("The number of tenants", tenants.length, 1, MAX_TENANTS);
  const faulty = tenants.find((name, index) => !TENANT_NAME.test(name) || tenants.indexOf(name) < index);
  if (faulty === undefined) return;
  throw new Error(`Tenant "${faulty}" needs a name of its own, in lower-case letters, digits and hyphens.`);
}

function checkCount(name: string, value: number, low: number, high: number): void {
  if (Token.isUnresolved(value) || (Number.isInteger(value) && value >= low && value <= high)) return;
  throw new Error(`${name} must be a whole number from ${low} to ${high}.`);
}
