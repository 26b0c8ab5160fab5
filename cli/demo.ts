/** `workings serve --demo`: a small host platform in front of the API, with a model trained on simulated students. */
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import type { Client } from "../sdk/client/index.ts";
import { createClassmates } from "./demo/classmates.ts";
import { hostRoutes } from "./demo/host.ts";
import { DEMO_COHORT, DEMO_TEST } from "./demo/items.ts";
import { demoModel } from "./demo/model.ts";
import { BUILT_PAGES, dashboardApp, requirePages } from "./demo/pages.ts";
import { sampleRoutes } from "./demo/samples.ts";

export interface DemoOptions {
  /** With a host's API key. */
  client: Client;
  /** Where the built pages are. */
  pages?: string;
  /** Where the trained model is kept between runs. */
  cache?: string;
}

export interface Demo {
  app: Hono;
  stop(): Promise<void>;
}

export async function createDemo({ client, pages = BUILT_PAGES, cache = ".workings" }: DemoOptions): Promise<Demo> {
  requirePages(pages);
  await client.publishModel(DEMO_TEST, await demoModel(cache));
  const classmates = createClassmates(client);
  const wasm = fileURLToPath(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm"));
  const app = new Hono()
    .route("/demo", hostRoutes(client))
    .route("/demo", sampleRoutes())
    .get("/demo/teacher", async (context) => {
      classmates.start();
      const { id, token } = await client.openCohort({ test: DEMO_TEST, cohort: DEMO_COHORT, grants: ["jobs"] });
      const launch = new URLSearchParams({ token, cohort: id, title: "Demo class", demo: "1" });
      return context.redirect(`/dashboard/#${launch}`);
    })
    .get("/demo/onnxruntime.wasm", serveStatic({ path: wasm }))
    .route("/", dashboardApp(pages))
    .get("/*", serveStatic({ root: `${pages}/player` }));
  return { app, stop: classmates.stop };
}
