/** Users' projects, outside the checkout, and the shell in which they work. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join, resolve } from "node:path";

export const CHECKOUT = resolve(import.meta.dirname, "../..");
export const manifest = JSON.parse(await readFile(join(CHECKOUT, "package.json"), "utf8"));

const ENVIRONMENT = {
  ...process.env,
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  // No test downloads CUDA libraries.
  ONNXRUNTIME_NODE_INSTALL: "skip",
};

/** `root`'s commands come first on PATH, and then the checkout's tools: tsc, vite, cdk and the package linters. */
function folderIn(root, path = ".") {
  const folder = join(root, path);
  const tools = [root, CHECKOUT].map((project) => join(project, "node_modules/.bin"));
  const env = { ...ENVIRONMENT, PATH: [...tools, process.env.PATH].join(delimiter) };
  return {
    folder,
    env,
    path: (name) => join(folder, name),
    within: (name) => folderIn(root, join(path, name)),
    read: (name) => readFile(join(folder, name), "utf8"),
    async write(files) {
      for (const [name, content] of Object.entries(files)) {
        await mkdir(dirname(join(folder, name)), { recursive: true });
        await writeFile(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
      }
    },
    /** Rejects, with all that was printed, at the first command that fails. */
    async sh(script) {
      await mkdir(folder, { recursive: true });
      return new Promise((done, fail) => {
        const options = { cwd: folder, env, maxBuffer: 2 ** 26 };
        execFile("bash", ["--norc", "-euo", "pipefail", "-c", script], options, (error, stdout, stderr) =>
          error ? fail(new Error(`${script}\n${stdout}${stderr}`, { cause: error })) : done({ stdout, stderr }),
        );
      });
    },
  };
}

/** A git repository of the working tree as it stands, so that uncommitted work is tested and dist/ is left alone. */
export async function snapshot(folder) {
  const { stdout } = await folderIn(CHECKOUT).sh("git ls-files -z --cached --others --exclude-standard");
  for (const name of stdout.split("\0").filter((name) => name && existsSync(join(CHECKOUT, name)))) {
    await cp(join(CHECKOUT, name), join(folder, name));
  }
  const source = folderIn(folder);
  await source.sh(`git init -q && git add -A
    git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -q --no-verify -m Snapshot`);
  await symlink(join(CHECKOUT, "node_modules"), source.path("node_modules"));
  return source;
}

/** Starting from our lock file, npm picks the versions that are in its cache, and drops all that it does not need. */
export async function newProject(folder, installArguments) {
  const project = folderIn(folder);
  const lock = await readFile(join(CHECKOUT, "package-lock.json"), "utf8");
  await project.write({ "package.json": { private: true, type: "module" }, "package-lock.json": lock });
  await project.sh(`npm install ${installArguments}`);
  return project;
}

/** In place of installing packages that are the user's own choice, and large. */
export async function borrowPackages(project, names) {
  for (const name of names) {
    await mkdir(dirname(project.path(`node_modules/${name}`)), { recursive: true });
    await symlink(join(CHECKOUT, "node_modules", name), project.path(`node_modules/${name}`));
  }
}

/** Strict, and with the declarations of libraries checked too, so that a missing `@types` package is an error. */
export async function typeCheck(folder, files, compilerOptions) {
  const strict = { strict: true, noEmit: true, target: "es2024", module: "nodenext", types: ["node"] };
  await folder.write({ "tsconfig.json": { files, compilerOptions: { ...strict, ...compilerOptions } } });
  await folder.sh("tsc --project .");
}
