import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { afterAll, expect, test } from "vitest";
import { repeatItems } from "../../bench/repeat-items.ts";
import { modelReport } from "../../reports/inspect/report.ts";
import { openBundle } from "../../runtime/bundle-folder.ts";
import { train } from "../../training/train.ts";
import { smallBundle } from "../support/bundle.ts";
import { launchChromium } from "../support/chromium.ts";
import { workings } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const HOSTILE = `"><img src=x onerror=alert(1)>#%`;
const BROKEN = /NaN|undefined|null|Infinity|\[object/;
const fixture = (name) => new URL(`../fixtures/${name}`, import.meta.url).pathname;
const textOf = (html) => html.replace(/<style>.*?<\/style>/gs, "").replace(/<[^>]+>/g, " ");
const scratch = scratchFolder();
const { bundle } = await smallBundle();
const browser = await launchChromium();
afterAll(() => browser.close());

/** The small bundle with a user's markup in every kind of name, and with everything that a card can show. */
function hostileManifest() {
  const named = JSON.stringify(bundle.manifest).replace(/"(Q2|A|Algebra)"/g, (_, name) =>
    JSON.stringify(name + HOSTILE),
  );
  const manifest = JSON.parse(named);
  const strategy = (id, passRate) => ({
    id,
    label: `Way ${id} ${HOSTILE}`,
    description: HOSTILE,
    distinctions: [{ text: `used ${HOSTILE}` }, { text: `took step ${id}` }],
    students: 75,
    medianActions: 3,
    share: 0.5,
    passRate,
    path: [
      { action: HOSTILE.repeat(3), times: 2, seconds: 4 },
      { action: "leave", times: 1 },
    ],
  });
  const wrongAnswers = [{ answer: HOSTILE, students: 9, share: 0.06 }];
  manifest.strategies = {
    items: [{ item: "Q1", students: 150, strategies: [strategy(1, 0.85), strategy(2, 0.2)], wrongAnswers }],
  };
  manifest.bank = [{ item: "Q3", retired: true, family: HOSTILE }, { item: "constructor" }];
  Object.assign(manifest.marks.items[3], { source: "family", family: HOSTILE, version: HOSTILE });
  manifest.card.observed.items[0].discrimination = -0.5;
  return manifest;
}

test("the page passes axe light and dark, fits a phone, keeps users' text as text and has no broken link", async () => {
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
  await page.setContent(modelReport({ id: bundle.id, manifest: hostileManifest() }, { title: HOSTILE }));
  expect(await page.locator("h1").textContent()).toBe(HOSTILE);
  expect(await page.locator("img, script, link").count()).toBe(0);
  expect(await page.locator("h2").allTextContents()).toEqual(
    expect.arrayContaining(["What needs attention", "Accuracy", "Calibration", "Groups", "Sensitivity", "Items"]),
  );
  const text = await page.locator("body").textContent();
  expect(text).not.toMatch(BROKEN);
  for (const shown of [
    "Retired",
    "Borrowed",
    "Not yet seen",
    "Who chose what",
    "50% of students are in the group who took step 1, and 85% of those got it right. Of the rest, 20% did.",
  ])
    expect(text).toContain(shown);
  expect(
    await page.$$eval("a", (links) => links.filter(({ hash }) => !document.getElementById(hash.slice(1))).length),
  ).toBe(0);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  await page.evaluate(createRequire(import.meta.url)("axe-core").source);
  const faults = async (options) =>
    (await page.evaluate((own) => axe.run(own), options)).violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  expect(await faults({})).toEqual([]);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await faults({ runOnly: ["color-contrast"] })).toEqual([]);
  const paper = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  expect(await paper()).not.toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ media: "print" });
  expect(await paper()).toBe("rgb(255, 255, 255)");
});

test("in a bank any item is two clicks away, and what is folded still prints", async () => {
  const page = await browser.newPage();
  const html = modelReport({ id: bundle.id, manifest: repeatItems(bundle.manifest, 15) });
  await page.goto(`file://${scratch.write("bank.html", html)}`);
  await page.getByText("Q4.6 to Q4.15").first().click();
  await page.locator(".index").getByRole("link", { name: "Q4.9", exact: true }).click();
  expect(await page.locator(":target h3").textContent()).toBe("Q4.9");
  expect(Math.abs((await page.locator(":target").boundingBox()).y)).toBeLessThan(50);
  const isFirstShown = () => page.$eval(".index a", (link) => link.checkVisibility());
  expect(await isFirstShown()).toBe(false);
  await page.emulateMedia({ media: "print" });
  expect(await isFirstShown()).toBe(true);
});

test.each([
  "version-1/bundle",
  "version-1-full/bundle",
  "version-1-full/marks-bundle",
  "version-1-full/outcome-bundle",
])("%s gives a page that says what it could not check", async (name) => {
  const earlier = await openBundle(fixture(name));
  const html = modelReport(earlier);
  expect(html).not.toMatch(BROKEN);
  expect(textOf(html)).toContain("keys and discrimination were not checked");
  expect(html.match(/<svg class="curve"/g)).toHaveLength(earlier.manifest.marks.items.length);
});

test("imported parameters give curves and information, and claim no accuracy", async () => {
  const bank = [-1, 0, 1, 1.75].map((b) => ({ item: `I${b}`, parameters: { a: 1.2, b: [b], students: 900 } }));
  const html = modelReport(await train([], { bank }));
  expect(html).not.toMatch(BROKEN);
  expect(textOf(html)).toMatch(/its accuracy is not known[\s\S]+In all 4 items[\s\S]+\+1\.75 +1\.20 +Imported/);
  expect(textOf(html)).not.toMatch(/Calibration|Reliability|these students/);
});

test("the command writes the page, and only to an .html file", async () => {
  const model = fixture("version-1-full/marks-bundle");
  const [written, refused] = await Promise.all([
    workings(["inspect", model, "--out", scratch.path("new/report.html")]),
    workings(["inspect", model, "--out", scratch.path("manifest.json")]),
  ]);
  expect(written.code).toBe(0);
  expect(readFileSync(scratch.path("new/report.html"), "utf8")).toContain("<h1>marks-bundle</h1>");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("name the file .html") });
});
