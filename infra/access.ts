/** What each role may do in the bucket: the calls that its code makes, and no more. */
import { Validations } from "aws-cdk-lib";
import { PolicyStatement, type Role } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { Construct } from "constructs";

/** Records why a cdk-nag rule does not apply, so that the construct passes in its user's app too. */
export function acknowledge(scope: Construct, rule: string, reason: string): void {
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}

/** `DeleteObjects` is documented to need both, even where every object is named by its version. */
const DELETE = ["s3:DeleteObject", "s3:DeleteObjectVersion"];
/** Erasure also deletes the parts that a killed worker had written. */
const LIST_UNFINISHED = "s3:ListBucketMultipartUploads";

export function grantApi(role: Role, bucket: IBucket): void {
  allow(role, ["s3:GetObject", "s3:PutObject", ...DELETE], [bucket.arnForObjects("*")]);
  allow(role, ["s3:ListBucket", "s3:ListBucketVersions", LIST_UNFINISHED], [bucket.bucketArn]);
  allow(role, ["s3:AbortMultipartUpload"], [bucket.arnForObjects("jobs/*")]);
  acknowledge(role, "IAM5", "Objects are named at run time, so the grant is on the keys of this one bucket.");
}

/** A worker reads models and who is erased, and changes only jobs' files and their index. It cannot read a live attempt or a marks sheet. */
export function grantWorker(role: Role, bucket: IBucket): void {
  const jobs = bucket.arnForObjects("jobs/*");
  allow(role, ["s3:GetObject"], [jobs, bucket.arnForObjects("models/*"), bucket.arnForObjects("erased/*")]);
  allow(role, ["s3:GetObject", "s3:PutObject"], [bucket.arnForObjects("job-index/*")]);
  allow(role, ["s3:PutObject", "s3:AbortMultipartUpload", ...DELETE], [jobs]);
  // Without ListBucket, S3 answers 403 and not 404 for a missing key. Keys name no student.
  allow(role, ["s3:ListBucket", LIST_UNFINISHED], [bucket.bucketArn]);
  allow(role, ["s3:ListBucketVersions"], [bucket.bucketArn], { StringLike: { "s3:prefix": "jobs/*" } });
  acknowledge(role, "IAM5", "Objects are named at run time, so the grant is on four prefixes of this one bucket.");
}

/** The checker reads attempts and models, and writes only what it finds and the feed's notice of that. */
export function grantChecker(role: Role, bucket: IBucket): void {
  const under = (...prefixes: string[]): string[] => prefixes.map((prefix) => bucket.arnForObjects(`${prefix}/*`));
  allow(role, ["s3:GetObject"], under("attempts", "tests", "models", "voided"));
  allow(role, ["s3:PutObject"], under("tests", "attempts/*/sync/markers"));
  allow(role, DELETE, under("checks-due"));
  allow(role, ["s3:ListBucket", LIST_UNFINISHED], [bucket.bucketArn]);
  allow(role, ["s3:ListBucketVersions"], [bucket.bucketArn], { StringLike: { "s3:prefix": "checks-due/*" } });
  acknowledge(role, "IAM5", "Objects are named at run time, so the grant is on five prefixes of this one bucket.");
}

export function allow(role: Role, actions: string[], resources: string[], conditions?: Record<string, unknown>): void {
  role.addToPolicy(new PolicyStatement({ actions, resources, conditions }));
}
