/**
 * All that one role sees of AWS, on loopback. Each request is named as IAM would name it and refused unless the role's
 * statements allow it. S3's go on to MinIO; Secrets Manager's and Step Functions' are answered here.
 */
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer, request as forward, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Json, Statement } from "./template.ts";

export interface Call {
  action: string;
  resource: string;
  /** A listing's `s3:prefix`. */
  prefix?: string;
}

export interface Gate {
  url: string;
  /** One entry for each request. */
  calls: Call[];
  /** Every permission that a request has needed. */
  needed: Call[];
  denied: Call[];
  /** Each `StartExecution`'s input, by the execution's name. */
  executions: Map<string, Json>;
  close(): void;
}

/** What Secrets Manager would have generated. */
export const secretValue = (arn: string): string => hash("sha256", arn).slice(0, 48);

export async function openGate(statements: Statement[], minio: string): Promise<Gate> {
  const gate: Omit<Gate, "url" | "close"> = { calls: [], needed: [], denied: [], executions: new Map() };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const operation = String(request.headers["x-amz-target"] ?? "").split(".")[1];
    const input = operation && JSON.parse(body.toString());
    const needs = operation ? [jsonCall(operation, input)] : s3Calls(request, body.toString());
    const denied = needs.filter((call) => !isAllowed(statements, call));
    gate.calls.push(needs[0]);
    gate.needed.push(...needs);
    gate.denied.push(...denied);
    if (denied.length > 0) return response.writeHead(403).end();
    if (operation === "GetSecretValue")
      return response.end(JSON.stringify({ SecretString: secretValue(input.SecretId) }));
    if (operation) {
      if (gate.executions.has(input.name)) return response.writeHead(400).end('{"__type":"ExecutionAlreadyExists"}');
      gate.executions.set(input.name, JSON.parse(input.input));
      return response.end("{}");
    }
    forward(minio + request.url, { method: request.method, headers: request.headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    })
      .on("error", (error) => response.destroy(error))
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { ...gate, url, close: () => server.close().closeAllConnections() };
}

export function isAllowed(statements: Statement[], { action, resource, prefix = "" }: Call): boolean {
  const matches = (patterns: string | string[], text: string): boolean =>
    [patterns].flat().some((pattern) => new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(text));
  return statements.some(
    ({ Effect, Action, Resource, Condition }) =>
      Effect === "Allow" &&
      matches(Action, action) &&
      matches(Resource, resource) &&
      (!Condition || matches(Condition.StringLike["s3:prefix"], prefix)),
  );
}

function jsonCall(operation: string, input: Json): Call {
  if (operation === "GetSecretValue") return { action: "secretsmanager:GetSecretValue", resource: input.SecretId };
  return { action: `states:${operation}`, resource: input.stateMachineArn };
}

/** Follows the S3 user guide's "Required permissions for Amazon S3 API operations". */
function s3Calls({ method, url = "", headers }: IncomingMessage, body: string): Call[] {
  const { pathname, searchParams: query } = new URL(url, "http://127.0.0.1");
  const resource = `arn:aws:s3:::${pathname.replace(/^\/|\/$/g, "")}`;
  const prefix = query.get("prefix") ?? undefined;
  const needs = (...actions: string[]): Call[] =>
    actions.map((action) => ({ action: `s3:${action}`, resource, prefix }));
  if (query.has("versions")) return needs("ListBucketVersions");
  if (query.has("uploads") && method === "GET") return needs("ListBucketMultipartUploads");
  if (query.has("list-type")) return needs("ListBucket");
  if (query.has("delete")) {
    // The API reference asks for DeleteObject "always", and for DeleteObjectVersion as well where a version is named.
    return [...body.matchAll(/<Key>(.*?)<\/Key>(<VersionId>)?/g)].flatMap(([, key, version]) =>
      ["s3:DeleteObject", ...(version ? ["s3:DeleteObjectVersion"] : [])].map((action) => ({
        action,
        resource: `${resource}/${key}`,
      })),
    );
  }
  if (method === "GET" || method === "HEAD") return needs("GetObject");
  if (method === "DELETE") return needs(query.has("uploadId") ? "AbortMultipartUpload" : "DeleteObject");
  return headers["if-match"] ? needs("PutObject", "GetObject") : needs("PutObject");
}
