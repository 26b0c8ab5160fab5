import { Duration, RemovalPolicy } from "aws-cdk-lib";
import * as s3 from "aws-cdk-lib/aws-s3";
import type { Construct } from "constructs";

/** The folders that hold students' work. The others hold models, settings and hashes that erasure relies on. */
const STUDENT_WORK = ["attempts/", "sheets/"];
const JOB_DAYS = 30;
const ACCESS_LOG_DAYS = 90;

const PRIVATE: s3.BucketProps = {
  encryption: s3.BucketEncryption.S3_MANAGED,
  blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
  enforceSSL: true,
  removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
};

export function dataBucket(scope: Construct, retentionDays: number, origins: string[]): s3.Bucket {
  const expiring = (prefix: string, days: number): s3.LifecycleRule => ({ prefix, expiration: Duration.days(days) });
  const accessLogs = new s3.Bucket(scope, "AccessLogs", {
    ...PRIVATE,
    lifecycleRules: [{ expiration: Duration.days(ACCESS_LOG_DAYS) }],
  });
  return new s3.Bucket(scope, "Data", {
    ...PRIVATE,
    versioned: true,
    serverAccessLogsBucket: accessLogs,
    lifecycleRules: [
      ...STUDENT_WORK.map((prefix) => expiring(prefix, retentionDays)),
      expiring("jobs/", Math.min(JOB_DAYS, retentionDays)),
      expiring("model-parts/", 1),
      // Every batch of events overwrites its attempt, so old versions would soon outweigh the data.
      {
        noncurrentVersionExpiration: Duration.days(1),
        expiredObjectDeleteMarker: true,
        abortIncompleteMultipartUploadAfter: Duration.days(1),
      },
    ],
    // For a dashboard that uploads and downloads a job's files by presigned links.
    cors: [
      { allowedOrigins: origins, allowedMethods: [s3.HttpMethods.GET, s3.HttpMethods.PUT], allowedHeaders: ["*"] },
    ],
  });
}
