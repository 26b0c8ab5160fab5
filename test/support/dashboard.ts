/** The built elements beside a real API, under a strict content security policy. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { serve } from "@hono/node-server";
import { build } from "esbuild";
import { Hono } from "hono";
import { dashboardOptions } from "../../scripts/build-browser.ts";
import { testApi } from "./api.ts";
import { memoryStore } from "./memory-store.ts";

const POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'";
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const attribute = (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

/**
 * Gives `testApi`'s parts, and:
 * - `open(browser, tag, attributes, { width, dark })`: a page that holds one element, and does again after a reload.
 *   Objects go as JSON. `page.errors` collects what it throws, and whatever the policy blocks.
 * - `intercept`: set it to `(request, proceed) => response` to stand between the pages and the API.
 * - `pages`: a Hono app for routes of your own.
 */
export async function startDashboard({ entry = "dashboard/index.ts", store = memoryStore(), ...options } = {}) {
  const api = testApi(store, options);
  const { outputFiles } = await build({ ...dashboardOptions("built", entry), write: false });
  const scripts = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  scripts.set(
    "watch.js",
    // axe takes a page with no background of its own for white.
    `addEventListener("securitypolicyviolation", (e) => reportError(new Error(e.violatedDirective)));
    document.documentElement.style.background = "Canvas";`,
  );
  const held = [];
  const pages = new Hono()
    .get("/built/:name", (c) => c.body(scripts.get(c.req.param("name")), 200, { "Content-Type": "text/javascript" }))
    .get("/held/:index", (c) => c.html(held[c.req.param("index")], 200, { "Content-Security-Policy": POLICY }));
  const answer = (request) => {
    if (!new URL(request.url).pathname.startsWith("/v1/")) return pages.fetch(request);
    const proceed = () => api.app.fetch(request);
    return site.intercept ? site.intercept(request, proceed) : proceed();
  };
  const server = serve({ fetch: answer, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  const site = {
    ...api,
    url,
    pages,
    intercept: undefined,
    async open(browser, tag, attributes, { width = 1280, dark = false } = {}) {
      const given = Object.entries({ api: url, ...attributes }).map(
        ([name, value]) => `${name}="${attribute(typeof value === "string" ? value : JSON.stringify(value))}"`,
      );
      held.push(`<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title>
        <meta name="viewport" content="width=device-width"><meta name="color-scheme" content="${dark ? "dark" : "light"}">
        <script src="/built/watch.js"></script><script type="module" src="/built/workings-dashboard.js"></script>
        <main><h1>Host</h1><${tag} ${given.join(" ")}></${tag}></main>`);
      const address = `${url}/held/${held.length - 1}`;
      const page = Object.assign(await browser.newPage(), { errors: [] });
      // The browser's own request for an icon is no fault of an element's.
      page.on("pageerror", (error) => /img-src/.test(error.message) || page.errors.push(error.message));
      await page.setViewport({ width, height: 900 });
      await page.goto(address);
      return page;
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  return site;
}

export const setDark = (page, dark) =>
  page.evaluate(`document.documentElement.style.colorScheme = "${dark ? "dark" : "light"}"`);

/** What axe finds, and whether the page scrolls sideways. Empty where all is well. */
export async function screenFaults(page) {
  if (await page.evaluate("!window.axe")) await page.evaluate(`${AXE};0`);
  return page.evaluate(`(async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    const { scrollWidth, clientWidth } = document.documentElement;
    const faults = violations.map(({ id, nodes }) => id + ": " + nodes[0].html + " " + nodes[0].failureSummary);
    return scrollWidth > clientWidth ? [...faults, "The page scrolls sideways"] : faults;
  })()`);
}

/** The text that is shown, through every shadow root, with single spaces. */
export const shownText = (page) =>
  page.evaluate(`(function read(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || getComputedStyle(node).display === "none") return "";
    return " " + Array.from((node.shadowRoot ?? node).childNodes, read).join("") + " ";
  })(document.body).replace(/\\s+/g, " ").trim()`);

/** The text of whatever has the keyboard, or its label. */
export const focusedText = (page) =>
  page.evaluate(`(() => {
    let element = document.activeElement;
    while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return (element.ariaLabel ?? (element.labels?.[0] ?? element).textContent).replace(/\\s+/g, " ").trim();
  })()`);

/** Presses Tab until a control whose text starts with `text` has the keyboard. */
export async function tabTo(page, text, most = 150) {
  for (let presses = 0; presses < most; presses++) {
    await page.keyboard.press("Tab");
    if ((await focusedText(page)).startsWith(text)) return;
  }
  throw new Error(`The keyboard does not reach "${text}".`);
}
