/** Each recipe, on the real package in Chromium, sending to the real API. */
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { buildScriptTag } from "../../scripts/build-browser.ts";
import { startSite } from "../functions/standards/server.ts";
import { launchChromium } from "../support/chromium.ts";

// Without the grant, the server would have each page wait 45 s between sends.
const ticketFor = (student) => host.startAttempt({ test: "recipes", student, grants: ["estimates"] });
const { origin, url, host, scratch } = await startSite((site, { path }) => {
  site.get("/", (context) => context.html('<!doctype html><button id="next">Load</button><div id="root"></div>'));
  site.get("/script-tag", (context) => context.html(readFileSync("examples/recipes/script-tag.html", "utf8")));
  site.get("/ticket", async (context) => context.json(await ticketFor("script-tag")));
  site.get("/workings.min.js", (context) =>
    context.body(readFileSync(path("sdk.js")), 200, { "Content-Type": "text/javascript" }),
  );
});
await buildScriptTag(scratch.path("sdk.js"));
const browser = await launchChromium();
afterAll(() => browser.close());

/** Opens one of `pages/`, after the package's own browser builds. */
async function open(name, files) {
  const page = await browser.newPage();
  const { id, token } = await ticketFor(name);
  await page.goto(origin);
  await page.evaluate((ticket) => Object.assign(window, { ticket }) && undefined, { url, attempt: id, token });
  await page.addScriptTag({ url: "/workings.min.js" });
  for (const file of files)
    await page[file.endsWith(".css") ? "addStyleTag" : "addScriptTag"]({ path: `node_modules/${file}` });
  const options = { bundle: true, write: false, jsx: "automatic", conditions: ["workings-source"] };
  const { outputFiles } = await build({ entryPoints: [`test/recipes/pages/${name}`], ...options });
  await page.addScriptTag({ content: outputFiles[0].text });
  return page;
}

async function expectLog(student, expected) {
  const { id } = await ticketFor(student);
  const log = async () => (await host.readAttempt(id)).events.map(({ item, action }) => `${item} ${action}`).join(", ");
  await expect.poll(log, { timeout: 60_000, interval: 250 }).toBe(expected.join(", "));
}

test("a script tag", async () => {
  const page = await browser.newPage();
  await page.goto(`${origin}/script-tag`);
  await expectLog("script-tag", ["Q1 enter"]);
  await page.getByLabel("one third").check();
  await expectLog("script-tag", ["Q1 enter, Q1 choose:B"]);
  await page.close();
});

test("React, under StrictMode", async () => {
  const page = await open("react.jsx", []);
  await page.getByLabel("one half").check();
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByLabel("Half of 14").pressSequentially("7");
  await expectLog("react.jsx", ["Q1 enter, Q1 choose:A, Q1 leave", "Q2 enter, Q2 focus, Q2 type"]);
  await page.close();
});

test("qti3-item-player: a shuffled choice by mouse and by key, text entry and ordering", async () => {
  const player = ["umd.min.js", "css"].map((ending) => `qti3-item-player/dist/qti3Player.${ending}`);
  const page = await open("qti3-item-player.js", ["vue/dist/vue.min.js", ...player]);
  const load = async (item) => {
    await page.click("#next");
    await page.locator(`[data-workings-item=${item}]`).waitFor();
  };
  await load("Q1");
  await page.getByText("one third").click();
  await page.locator("[data-identifier=C]").press("Space");
  await load("Q2");
  await page.locator("input").pressSequentially("77");
  await page.keyboard.press("Backspace");
  await load("Q3");
  await page.getByText("one quarter").dragTo(page.locator(".target").first(), { steps: 4 });
  await expectLog("qti3-item-player.js", [
    "Q1 enter, Q1 choose:B, Q1 choose:C, Q1 leave",
    "Q2 enter, Q2 focus, Q2 type, Q2 type, Q2 type:delete, Q2 leave",
    "Q3 enter, Q3 drop:C",
  ]);
  await page.close();
});

test("MathLive: one action a key, on the on-screen keyboard too", async () => {
  const page = await open("mathlive.js", ["mathlive/mathlive.min.js"]);
  await page.evaluate(() => mathVirtualKeyboard.show());
  await page.click("math-field");
  // The field takes the keyboard a moment after the click.
  await page.locator("math-field [part=keyboard-sink]:focus").waitFor({ state: "attached" });
  await page.keyboard.type("1/23");
  await page.keyboard.press("Backspace");
  await page.locator(".MLK__layer.is-visible .MLK__keycap", { hasText: /^7/ }).first().click();
  await expectLog("mathlive.js", ["Q1 enter", "Q1 type, Q1 type, Q1 type, Q1 type, Q1 type:delete", "Q1 type"]);
  await page.close();
});

test("SurveyJS: radio buttons, text, check boxes and a dropdown, over three pages", async () => {
  const files = [
    "survey-core/survey.core.min.js",
    "survey-js-ui/survey-js-ui.min.js",
    "survey-core/survey-core.min.css",
  ];
  const page = await open("surveyjs.js", files);
  await page.getByText("one third").click();
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByRole("textbox").pressSequentially("77");
  await page.getByText("one half").click();
  await page.getByText("one half").click();
  await page.getByRole("button", { name: "Next" }).click();
  await page.click(".sd-dropdown");
  await page.getByText("one third").click();
  await page.getByRole("button", { name: "Complete" }).click();
  await expectLog("surveyjs.js", [
    "Q1 enter, Q1 choose:B, Q1 leave",
    "Q2 enter, Q2 focus, Q2 type, Q2 type, Q2 leave",
    "Q3 enter, Q3 choose:A, Q3 unchoose:A, Q3 leave",
    "Q4 enter, Q4 choose:B, Q4 leave",
  ]);
  await page.close();
});
