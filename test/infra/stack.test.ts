import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { App, Stack, Validations } from "aws-cdk-lib";
import { DomainName } from "aws-cdk-lib/aws-apigatewayv2";
import { Certificate } from "aws-cdk-lib/aws-certificatemanager";
import { Architecture } from "aws-cdk-lib/aws-lambda";
import { AwsSolutionsChecks } from "cdk-nag";
import { beforeAll, expect, test } from "vitest";
import { Workings, WorkingsStack } from "../../infra/index.ts";
import { buildHandlers } from "../lambda-runtime/handlers.ts";
import { resolveStack } from "../lambda-runtime/template.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
let handlers: string;
const stacks = {};

function synthesise(name, props) {
  const app = new App({ outdir: scratch.path(name) });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  return resolveStack(app, new WorkingsStack(app, "Workings", { handlers, ...props }));
}

beforeAll(async () => {
  handlers = await buildHandlers(scratch.path("project"));
  stacks.plain = synthesise("plain", {});
  stacks.full = synthesise("full", {
    gpu: true,
    tenants: ["north", "south-1"],
    origins: ["https://LMS.example.org/"],
    alarmEmail: "alarms@example.org",
    retentionDays: 20,
    architecture: Architecture.ARM_64,
  });
});

test("cdk-nag finds nothing but what the construct gives its reason for", () => {
  const { pluginReports } = JSON.parse(readFileSync(scratch.path("full", "validation-report.json"), "utf8"));
  const nag = pluginReports.find(({ pluginName }) => pluginName.includes("AwsSolutions"));
  expect(nag?.violations ?? []).toEqual([]);
  const app = new App({ outdir: scratch.path("faulty") });
  const checks = new AwsSolutionsChecks(app);
  const { workings } = new WorkingsStack(app, "Workings", { handlers });
  expect(checks.validateScope(app).violations).toEqual([]);
  workings.bucket.node.defaultChild.loggingConfiguration = undefined;
  expect(checks.validateScope(app).violations.map(({ ruleName }) => ruleName)).toEqual(["AwsSolutions-S1"]);
});

test("cfn-lint finds nothing", async () => {
  const templates = [stacks.plain.templateFile, stacks.full.templateFile];
  const linted = await promisify(execFile)("python", [
    "-c",
    "from cfnlint.runner import main; main()",
    ...templates,
    // CDK gives every function a DependsOn that its role's ARN already implies.
    "--ignore-checks=W3005",
  ]).catch((error) => error);
  expect([linted.stdout.trim(), linted.code]).toEqual(["", undefined]);
});

test("nothing runs while the stack is idle", () => {
  for (const type of ["EC2::NatGateway", "EC2::EIP", "EC2::Instance"])
    expect(stacks.full.ofType(`AWS::${type}`)).toEqual([]);
  expect(stacks.full.ofType("AWS::EC2::VPCEndpoint").map(({ Properties }) => Properties.VpcEndpointType)).toEqual([
    "Gateway",
  ]);
  expect(stacks.full.ofType("AWS::Batch::ComputeEnvironment")[0].Properties.ComputeResources.MinvCpus).toBe(0);
  expect(stacks.plain.ofType("AWS::EC2::VPC")).toEqual([]);
});

test("without a GPU there is no image to build, and so no need of Docker", () => {
  const assets = JSON.parse(readFileSync(scratch.path("plain", "Workings.assets.json"), "utf8"));
  expect(assets.dockerImages).toEqual({});
  expect(existsSync(join(stacks.full.gpuContainer().asset, "Dockerfile"))).toBe(true);
});

test("data outlives the stack, and only students' work and scratch files expire", () => {
  const bucket = stacks.full.ofType("AWS::S3::Bucket").find(({ id }) => id.includes("Data"));
  expect(bucket).toMatchObject({ DeletionPolicy: "RetainExceptOnCreate", UpdateReplacePolicy: "Retain" });
  const expiring = bucket.Properties.LifecycleConfiguration.Rules.filter((rule) => rule.ExpirationInDays);
  expect(Object.fromEntries(expiring.map((rule) => [rule.Prefix, rule.ExpirationInDays]))).toEqual({
    "attempts/": 20,
    "sheets/": 20,
    "sheet-index/": 50,
    "jobs/": 20,
    "model-parts/": 1,
    "checks-due/": 1,
  });
  expect(bucket.Properties.CorsConfiguration.CorsRules[0].AllowedOrigins).toEqual([
    "https://lms.example.org",
    expect.stringContaining("Http"),
  ]);
});

test("the asset holds one platform's ONNX Runtime and is under 70 MB", () => {
  for (const [stack, platform] of [
    [stacks.plain, "x64"],
    [stacks.full, "arm64"],
  ]) {
    const files = filesIn(stack.lambda("api.handler").asset);
    expect(files.filter((path) => path.endsWith(".node"))).toEqual([expect.stringContaining(`linux/${platform}/`)]);
    expect(files.reduce((bytes, path) => bytes + statSync(path).size, 0)).toBeLessThan(70e6);
  }
});

test("the template keeps within what AWS documents", () => {
  const [stage] = stacks.plain.ofType("AWS::ApiGatewayV2::Stage");
  expect(stage.Properties.DefaultRouteSettings).toMatchObject({
    ThrottlingRateLimit: 1000,
    ThrottlingBurstLimit: 1250,
  });
  const delivered = stacks.plain.ofType("AWS::Logs::LogGroup").filter(({ id }) => /(Http|Jobs)Logs/.test(id));
  expect(delivered.map(({ Properties }) => Properties.LogGroupName)).toEqual([
    expect.stringMatching(/^\/aws\/vendedlogs\//),
    expect.stringMatching(/^\/aws\/vendedlogs\//),
  ]);
  expect(stacks.full.definition().States.ScoreOnGpu).toMatchObject({
    TimeoutSeconds: 14 * 3600,
    Catch: [{ ErrorEquals: ["States.ALL"], Next: "RecordFailure" }],
  });
});

test("a custom domain may upload from the dashboard that it serves", () => {
  const app = new App({ outdir: scratch.path("domain") });
  const stack = new Stack(app, "Host");
  const certificate = Certificate.fromCertificateArn(
    stack,
    "Certificate",
    "arn:aws:acm:us-east-1:111111111111:certificate/a",
  );
  const domainName = new DomainName(stack, "Domain", { domainName: "workings.example.org", certificate });
  new Workings(stack, "Workings", { handlers, domain: { domainName, mappingKey: "tests" } });
  const resolved = resolveStack(app, stack);
  const mapping = JSON.parse(resolved.lambda("api.handler").environment.WORKINGS_MAPPING);
  expect(mapping).toEqual({ domain: expect.stringContaining("Domain"), prefix: "/tests" });
  const bucket = resolved.ofType("AWS::S3::Bucket").find(({ id }) => id.includes("Data"));
  expect(bucket.Properties.CorsConfiguration.CorsRules[0].AllowedOrigins[1]).toMatch(/^https:.*Domain/);
});

test.each([
  [{ tenants: ["North"] }, /lower-case/],
  [{ tenants: ["a", "a"] }, /name of its own/],
  [{ origins: ["*"] }, /not an origin/],
  [{ retentionDays: 0 }, /retentionDays must be/],
  [{ gpu: { workers: 1 } }, /gpu.workers must be/],
  [{ handlers: scratch.folder }, /holds no bundled handlers/],
])("refuses %j", (props, message) => {
  const stack = new Stack(new App({ outdir: scratch.path("refused") }));
  expect(() => new Workings(stack, "Workings", { handlers, ...props })).toThrow(message);
});
