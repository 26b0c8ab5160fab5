/** A folder that lasts for one run of the tests, in which their files share what is slow to make. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default async function setup(project) {
  const folder = await mkdtemp(join(tmpdir(), "workings-run-"));
  project.provide("runFolder", folder);
  return () => rm(folder, { recursive: true, force: true });
}
