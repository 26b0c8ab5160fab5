/** npm installs every development dependency to build a package from git, so this runs by itself: `npm run test:git-url`. */
import { globSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { manifest, newProject, snapshot } from "./project.ts";

const scratch = scratchFolder();

test("an install from a git URL has the packed file's files, and runs", { timeout: 400_000 }, async () => {
  const source = await snapshot(scratch.path("source"));
  await source.sh(`npm pack --pack-destination "${scratch.folder}"`);
  const packed = await newProject(scratch.path("packed"), `"${scratch.path(`workings-${manifest.version}.tgz`)}"`);
  const cloned = await newProject(scratch.path("cloned"), `"git+file://${source.folder}"`);
  // A bundled chunk's name is a hash, which depends on where the build's node_modules was.
  const list = ({ folder }) =>
    globSync("{*,dist/**}", { cwd: `${folder}/node_modules/workings` })
      .map((name) => name.replace(/-[A-Z0-9]{8}\./, "."))
      .sort();
  expect(list(cloned)).toEqual(list(packed));
  expect((await cloned.sh("workings --help")).stdout).toContain("marks");
});
