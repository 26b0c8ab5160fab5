import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { AWS_ENVIRONMENT, ENVIRONMENT, readSettings, type Settings } from "../settings.ts";
import { setting } from "./environment.ts";

const client = new SecretsManagerClient();

/** A tenant's secret lists keys. A bare key is that tenant's, and `tenant:key` adds another tenant's. */
export async function fetchSettings(): Promise<Settings> {
  const arns: Record<string, string> = JSON.parse(setting(AWS_ENVIRONMENT.apiKeyArns));
  const [secret, ...keyLists] = await Promise.all([
    secretText(setting(AWS_ENVIRONMENT.secretArn)),
    ...Object.entries(arns).map(async ([tenant, arn]) =>
      (await secretText(arn)).replace(/[^,\s]+/g, (entry) => (entry.includes(":") ? entry : `${tenant}:${entry}`)),
    ),
  ]);
  return readSettings({ ...process.env, [ENVIRONMENT.secret]: secret, [ENVIRONMENT.apiKeys]: keyLists.join() });
}

async function secretText(arn: string): Promise<string> {
  return (await client.send(new GetSecretValueCommand({ SecretId: arn }))).SecretString ?? "";
}
