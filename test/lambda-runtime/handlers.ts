import { cp, mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { buildDashboard } from "../../scripts/build-browser.ts";
import { buildLambda } from "../../scripts/build-lambda.ts";

/** The project that was built first, which later ones copy. */
let built: string | undefined;

/** Bundles the handlers as a build does, in a project of their own in which only `packages` are installed. */
export async function buildHandlers(project: string, packages: string[] = ["onnxruntime-node"]): Promise<string> {
  await mkdir(join(project, "node_modules"), { recursive: true });
  for (const name of packages) {
    await symlink(join(import.meta.dirname, "../../node_modules", name), join(project, "node_modules", name));
  }
  if (built)
    for (const part of ["handlers", "pages"]) await cp(join(built, part), join(project, part), { recursive: true });
  else await Promise.all([buildLambda(join(project, "handlers")), buildDashboard(join(project, "pages/dashboard"))]);
  built ??= project;
  return join(project, "handlers");
}
