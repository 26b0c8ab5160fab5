/** The demo: a small test platform in front of the API, with a model trained on simulated students. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { InputError } from "workings";
import type { Client, Ticket } from "workings/sdk/client";
import { createClassmates } from "./classmates.ts";
import { hostRoutes } from "./host.ts";
import { DEMO_COHORT, DEMO_TEST } from "./items.ts";
import { type DemoOutput, demoModel } from "./model.ts";
import { sampleRoutes, uploadMocks } from "./samples.ts";

export interface DemoOptions {
  /** With a host's API key. */
  client: Client;
  output: DemoOutput;
  /** Where the built pages are. */
  pages?: string;
  /** Where the trained model is kept between runs. */
  cache?: string;
  /** How many simulated students the model is trained on. */
  students?: number;
}

export interface Demo {
  app: Hono;
  stop(): Promise<void>;
}

const BUILT_PAGES = fileURLToPath(new URL("dist/pages", import.meta.resolve("workings/package.json")));
const EXTRAS =
  '<link rel="stylesheet" href="/demo/dashboard-extras.css"><script type="module" src="/demo/dashboard-extras.js"></script>';

export async function createDemo(options: DemoOptions): Promise<Demo> {
  const { client, output, pages = BUILT_PAGES, cache = ".workings", students = 600 } = options;
  if (!existsSync(pages)) {
    throw new InputError(`The demo's pages are not in ${pages}. Run "npm run build", or "npm start".`);
  }
  await client.publishModel(DEMO_TEST, await demoModel(cache, students, output));
  const openClass = (): Promise<Ticket> =>
    client.openCohort({ test: DEMO_TEST, cohort: DEMO_COHORT, grants: ["jobs"] });
  await uploadMocks(client, (await openClass()).id);
  const classmates = createClassmates(client, output.note);
  const wasm = fileURLToPath(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm"));
  const dashboard = await readFile(`${pages}/dashboard/index.html`, "utf8");
  const app = new Hono()
    .route("/demo", hostRoutes(client))
    .route("/demo", sampleRoutes())
    .get("/demo/teacher", async (context) => {
      classmates.start();
      const { id, token } = await openClass();
      return context.redirect(
        `/demo/dashboard/#${new URLSearchParams({ token, cohort: id, title: "Simulated class" })}`,
      );
    })
    .get("/demo/dashboard/", (context) => context.html(dashboard.replace("</head>", `${EXTRAS}</head>`)))
    .get("/demo/onnxruntime.wasm", serveStatic({ path: wasm }))
    .get("/demo/*", serveStatic({ root: pages, rewriteRequestPath: (path) => path.slice("/demo".length) }))
    .get("/dashboard", (context) => context.redirect("dashboard/"))
    .get("/dashboard/*", serveStatic({ root: pages }))
    .get("/*", serveStatic({ root: `${pages}/player` }));
  return { app, stop: classmates.stop };
}
