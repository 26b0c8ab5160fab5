import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { afterAll } from "vitest";
import { folderStore } from "../../../functions/index.ts";
import { createClient } from "../../../sdk/client/index.ts";
import { KEYS, testApi } from "../../support/api.ts";
import { scratchFolder } from "../../support/scratch.ts";

/** Serves a Hono app on loopback until the test file ends, and returns its port. */
export async function listen(app) {
  const server = serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1" });
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });
  await once(server, "listening");
  return server.address().port;
}

/** A host's site with the API mounted at `/workings`. `addPages` adds the site's own routes. */
export async function startSite(addPages = () => {}) {
  const scratch = scratchFolder();
  const store = folderStore(scratch.path("store"));
  const site = new Hono().route("/workings", testApi(store).app);
  addPages(site, scratch);
  const origin = `http://127.0.0.1:${await listen(site)}`;
  const url = `${origin}/workings`;
  const send = (path, body, { token = KEYS.north, method = body ? "POST" : "GET", headers } = {}) =>
    fetch(url + path, {
      method,
      headers: { Authorization: `Bearer ${token}`, ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
  return { origin, url, store, scratch, send, host: createClient({ url, token: KEYS.north }) };
}
