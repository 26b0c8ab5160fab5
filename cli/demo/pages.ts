import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { InputError } from "../../core/errors.ts";

export const BUILT_PAGES: string = fileURLToPath(new URL("dist/demo", import.meta.resolve("workings/package.json")));

export function requirePages(pages: string): void {
  if (existsSync(join(pages, "player"))) return;
  throw new InputError(`The demo's pages are not in ${pages}. Run "npm run build", or "npm start".`);
}

/** The teacher dashboard at `/dashboard/`. It holds no data, and shows nothing without a cohort's token. */
export function dashboardApp(pages: string = BUILT_PAGES): Hono {
  const app = new Hono().get("/dashboard", (context) => context.redirect("/dashboard/"));
  return existsSync(pages) ? app.get("/dashboard/*", serveStatic({ root: pages })) : app;
}
