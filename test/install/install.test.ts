/** The package as users get it. Packing and installing are slow, so one file shares them, and its tests run in order. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, statSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { serveStatic } from "@hono/node-server/serve-static";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { sit } from "../support/classroom.ts";
import { startDashboard } from "../support/dashboard.ts";
import { scratchFolder } from "../support/scratch.ts";
import { answering, sitting } from "../support/sittings.ts";
import { asNode20, cdkApp, reactApp, viteApp } from "./apps.ts";
import { pages } from "./pages.ts";
import { borrowPackages, manifest, newProject, snapshot, typeCheck } from "./project.ts";

const scratch = scratchFolder();
const tarball = scratch.path(`workings-${manifest.version}.tgz`);
const subpaths = Object.entries(manifest.exports)
  .filter(([, target]) => typeof target !== "string")
  .map(([subpath]) => subpath.replace(".", "workings"));

let source;
let project;

beforeAll(async () => {
  source = await snapshot(scratch.path("source"));
  await source.sh(`npm pack --pack-destination "${scratch.folder}"`);
  project = await newProject(scratch.path("from-tarball"), `"${tarball}"`);
  await borrowPackages(project, ["aws-cdk-lib", "constructs"]);
});

describe("the packed file", () => {
  test("is small, and holds only the build and the manual", async () => {
    const { stdout } = await source.sh(`tar -tzf "${tarball}"`);
    const wanted = /^package\/(dist\/|docs\/|[A-Z]+(\.md)?$|package\.json$)/;
    const unwanted = /(?<!\.d)\.ts$|\.(map|node|wasm)$|node_modules/;
    const names = stdout.trim().split("\n");
    expect(names.filter((name) => !wanted.test(name) || unwanted.test(name))).toEqual([]);
    expect(statSync(tarball).size).toBeLessThan(3e6);
  });

  test("passes publint and are-the-types-wrong", async () => {
    await source.sh(`publint run --strict "${tarball}"`);
    await source.sh(
      `attw --profile esm-only --no-definitely-typed "${tarball}" --exclude-entrypoints sdk/script dashboard/script`,
    );
  });
});

describe("installed from the packed file, with the native runtime", () => {
  test("every subpath imports, with its types", async () => {
    const folder = project.within("subpaths");
    const imports = subpaths.map((subpath, index) => `import * as part${index} from "${subpath}";`);
    const counts = subpaths.map((_, index) => `Object.keys(part${index}).length`);
    await folder.write({ "all.ts": `${imports.join("\n")}\nconsole.log(JSON.stringify([${counts}]));` });
    await typeCheck(folder, ["all.ts"]);
    expect(JSON.parse((await folder.sh("node all.ts")).stdout)).not.toContain(0);
  });

  test("the CLI refuses an old Node by name", async () => {
    const run = project.sh(`node --import '${asNode20}' node_modules/.bin/workings --help`);
    await expect(run).rejects.toThrow(/--help\nworkings: this needs Node 24 or later[^\n]*\n$/);
  });

  test("the CLI serves the demo", async () => {
    const server = spawn("workings", ["serve", "--demo", "--port", "0"], { cwd: project.folder, env: project.env });
    let notes = "";
    server.stderr.on("data", (chunk) => (notes += chunk));
    const ended = once(server, "close");
    onTestFinished(async () => void (server.kill() && (await ended)));
    const failed = ended.then(() => Promise.reject(new Error(notes)));
    const [url] = await Promise.race([once(createInterface(server.stdout), "line"), failed]);
    const types = { "/": "html", "/main.js": "javascript", "/dashboard/main.js": "javascript" };
    for (const [path, type] of Object.entries({ ...types, "/demo/onnxruntime.wasm": "wasm" })) {
      const { status, headers } = await fetch(url + path, { method: "HEAD" });
      expect([path, status, headers.get("content-type")]).toEqual([path, 200, expect.stringContaining(type)]);
    }
    const newSitting = { method: "POST", body: "{}", headers: { "content-type": "application/json" } };
    const { attempt, token } = await (await fetch(`${url}/demo/sittings`, newSitting)).json();
    const headers = { authorization: `Bearer ${token}` };
    const estimate = await (await fetch(`${url}/v1/attempts/${attempt}/estimate`, { headers })).json();
    expect(estimate.ability.se).toBeGreaterThan(0);
    expect(notes).not.toContain("WebAssembly");
  });

  test("a Vite app bundles the SDK, the client and on-device scoring with no Node code or types", async () => {
    const app = project.within("vite");
    await app.write(viteApp);
    await typeCheck(app, ["main.ts"], { module: "preserve", types: [] });
    await app.sh("vite build");
    const modules = JSON.parse(await app.read("dist/modules.json"));
    expect(modules).toContainEqual(expect.stringContaining("workings/dist/core/scorer.js"));
    // Vite puts an empty `browser-external` module in the place of each of Node's.
    const forNode =
      /browser-external|onnxruntime-node|ort\.node|\/zod\/|workings\/dist\/(?!sdk|core|protocol\/(?!schemas))/;
    expect(modules.filter((id) => forNode.test(id))).toEqual([]);
  });

  test("the manual's React app, of under 15 lines, shows the class and a student, themed and with names", async () => {
    const site = await startDashboard();
    onTestFinished(site.stop);
    await sit(site.host, sitting(answering(["Q1", "Q2"]), { student: "0042" }), { test: "t", cohort: "11A" });
    const { id: cohort, token } = await site.host.openCohort({ test: "t", cohort: "11A" });
    const files = reactApp({ api: site.url, cohort, token, names: { "0042": "Sam Lee" }, student: "0042" });
    expect(files["lesson.tsx"].trim().split("\n").length).toBeLessThan(15);

    const app = project.within("react");
    await app.write(files);
    await borrowPackages(project, ["react", "react-dom", "@types/react", "@types/react-dom"]);
    await typeCheck(app, ["main.tsx"], { module: "preserve", jsx: "react-jsx", types: [] });
    await app.sh("vite build");
    site.pages.get("/*", serveStatic({ root: app.path("dist") }));
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(site.url);
    await page.locator("workings-student").getByText("Step 2 of 2").waitFor();
    expect(await page.locator("workings-student h2").innerText()).toBe("Sam Lee");
    const name = page.locator("workings-class").getByRole("button", { name: "Sam Lee" });
    expect(await name.evaluate((button) => getComputedStyle(button).color)).toBe("rgb(107, 33, 168)");
  });

  test("a new CDK app synthesises the construct", async () => {
    const app = project.within("cdk");
    await app.write(cdkApp);
    await app.sh("CDK_OUTDIR=cdk.out node app.js");
    const { Resources } = JSON.parse(await app.read("cdk.out/School.template.json"));
    expect(Object.values(Resources).map(({ Properties }) => Properties?.Handler)).toContain("api.handler");
    const assets = globSync("cdk.out/asset.*/{api.mjs,**/onnxruntime_binding.node}", { cwd: app.folder });
    expect(assets.map((path) => basename(path)).sort()).toEqual(["api.mjs", "onnxruntime_binding.node"]);
  });
});

describe("the manual's examples", () => {
  const withExamples = pages.filter(({ examples }) => examples.length > 0);
  const fileOf = ({ language }, index) => `example-${index + 1}.${language}`;

  test.each(withExamples)("$name runs as written", async ({ name, examples }) => {
    const folder = project.within(`pages/${name}`);
    for (const [index, example] of examples.entries()) {
      expect(["sh", "ts"]).toContain(example.language);
      if (example.language === "ts") await folder.write({ [fileOf(example, index)]: example.code });
      await folder.sh(example.language === "ts" ? `node ${fileOf(example, index)}` : example.code);
    }
  });

  test("those in TypeScript fit the installed types", async () => {
    const files = withExamples
      .flatMap(({ name, examples }) => examples.map((one, index) => [`${name}/${fileOf(one, index)}`, one.code]))
      .filter(([file]) => file.endsWith(".ts"));
    const folder = project.within("typed");
    await folder.write(Object.fromEntries(files));
    await typeCheck(
      folder,
      files.map(([file]) => file),
      { skipLibCheck: true },
    );
  });
});

describe("installed without the native runtime", () => {
  let bare;
  beforeAll(async () => {
    bare = await newProject(scratch.path("bare"), `--omit=optional "${tarball}"`);
  });

  test("the CLI trains, scores and reports, and its advice brings in the native runtime", async () => {
    expect(existsSync(bare.path("node_modules/onnxruntime-node"))).toBe(false);
    const score = "workings score model --logs data/logs.csv --format jsonl";
    await bare.sh("workings simulate --students 30 --items 3 --out data");
    const runs = [
      await bare.sh("workings train --logs data/logs.csv --outcomes data/outcomes.csv --threads 2 --out model"),
      await bare.sh("workings marks data/marks.csv --out report.html"),
      await bare.sh(score),
    ];
    for (const { stderr } of runs) expect(stderr.match(/WebAssembly/g)).toHaveLength(1);
    expect(await bare.read("report.html")).toContain("<svg");

    await bare.sh(runs[0].stderr.match(/^ +(.*npm install.*)$/m)[1]);
    const native = await bare.sh(score);
    expect(native.stderr).not.toContain("WebAssembly");
    const abilities = ({ stdout }) => stdout.match(/.+/g).map((line) => JSON.parse(line).ability.estimate);
    expect(abilities(native)).toHaveLength(30);
    expect(abilities(runs[2])).toEqual(abilities(native).map((ability) => expect.closeTo(ability, 3)));
  });
});
