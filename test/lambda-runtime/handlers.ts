import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { buildDashboard } from "../../scripts/build-browser.ts";
import { buildLambda } from "../../scripts/build-lambda.ts";

/** Bundles the handlers as a build does, in a project of their own in which only `packages` are installed. */
export async function buildHandlers(project: string, packages: string[] = ["onnxruntime-node"]): Promise<string> {
  await mkdir(join(project, "node_modules"), { recursive: true });
  for (const name of packages) {
    await symlink(join(import.meta.dirname, "../../node_modules", name), join(project, "node_modules", name));
  }
  await Promise.all([buildLambda(join(project, "handlers")), buildDashboard(join(project, "pages/dashboard"))]);
  return join(project, "handlers");
}
