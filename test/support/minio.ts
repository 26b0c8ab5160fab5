import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand, PutBucketVersioningCommand, S3Client } from "@aws-sdk/client-s3";
import { freePort } from "./ports.ts";

/** Real MinIO on loopback, with one empty versioned bucket. Call `stop` in `afterAll`. */
export async function startMinio() {
  const folder = mkdtempSync(join(tmpdir(), "workings-minio-"));
  const address = `127.0.0.1:${await freePort()}`;
  const credentials = { accessKeyId: "workings-test", secretAccessKey: randomUUID() };
  const server = spawn("minio", ["server", folder, "--address", address, "--quiet"], {
    stdio: "ignore",
    env: {
      ...process.env,
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
    },
  });
  await once(server, "spawn");
  const exited = once(server, "exit");
  const config = { endpoint: `http://${address}`, region: "us-east-1", forcePathStyle: true, credentials };
  const client = new S3Client(config);
  const bucket = "workings";
  const isReady = async () => (await fetch(`${config.endpoint}/minio/health/cluster`).catch(() => undefined))?.ok;
  while (!(await isReady())) {
    if (server.exitCode !== null) throw new Error(`MinIO ended with status ${server.exitCode}.`);
    await sleep(250);
  }
  await client.send(new CreateBucketCommand({ Bucket: bucket }));
  await client.send(new PutBucketVersioningCommand({ Bucket: bucket, VersioningConfiguration: { Status: "Enabled" } }));
  return {
    bucket,
    /** For `s3Store(bucket, config)`. */
    config,
    client,
    /** For a child process. The SDK uses path-style addresses by itself where the endpoint is an IP address. */
    env: {
      AWS_ENDPOINT_URL_S3: config.endpoint,
      AWS_REGION: config.region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    },
    async stop() {
      server.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
