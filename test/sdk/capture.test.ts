import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { actionTraits } from "../../core/actions.ts";
import { startCapture } from "../../sdk/index.ts";
import { CHOICES, captureHarness, entered, eventually, flush } from "./harness.ts";

const harness = captureHarness();
const on = (item, ...actions) => actions.map((action) => `${item} ${action}`);

test("capture and delivery weigh at most 6 KB gzipped", () => {
  expect(gzipSync(readFileSync(harness.scratch.path("sdk.js"))).length).toBeLessThanOrEqual(6000);
});

test("on a server it does nothing", async () => {
  const capture = startCapture({ attempt: "a", token: () => expect.unreachable() });
  capture.act("type", "Q1");
  expect(await capture.stop()).toBe(false);
});

test("each kind of control gets its name, and nothing typed is sent", async () => {
  const { page, log, events } =
    await harness.sit(`<div data-workings-item="Q1" data-workings-item-type="mixed" data-workings-block="A">
    <label id="a"><input type="radio" name="r" value="A">A</label>
    <p><input type="checkbox"><input type="checkbox" id="box"></p>
    <select><option value="x">x<option value="y">y</select>
    <input id="text"><input type="password" id="secret"><div data-workings-ignore><input id="private"></div>
    <div role="checkbox" aria-checked="false" tabindex="0" data-workings-name="C" id="aria"
      onclick="this.ariaChecked = this.ariaChecked !== 'true'" onkeydown="this.click()">C</div>
    <b draggable="true" data-workings-name="seven">7</b><p data-workings-name="box" ondragover="return false">box</p>
    <button id="plain" onclick="event.stopPropagation()">Hint</button></div>
    <button id="tool" data-workings-action="tool:calculator">Calculator</button><input id="outside">`);
  for (const selector of ["#a", "#box", "#box"]) await page.click(selector);
  await page.selectOption("select", "y");
  await page.locator("#text").pressSequentially("zq");
  await page.keyboard.press("Backspace");
  for (const selector of ["#secret", "#private", "#outside"]) await page.locator(selector).pressSequentially("zq");
  await page.click("#aria");
  await page.keyboard.press("Enter");
  await page.dragAndDrop("b", "[data-workings-name=box]");
  await page.click("#plain");
  await page.click("#tool");
  const answers = ["choose:A", "choose:2", "unchoose:2", "choose:y", "type", "type:delete", "drop:seven:box"];
  expect(await log()).toEqual(
    on("Q1", "enter", ...answers.slice(0, 4), "focus", "type", "type", "type:delete", "choose:C", "unchoose:C").concat(
      on("Q1", "drag:seven", "drop:seven:box", "click", "tool:calculator"),
    ),
  );
  expect((await events())[0]).toMatchObject({ itemType: "mixed", block: "A" });
  expect(answers.filter((action) => !actionTraits(action).answers)).toEqual([]);
});

test("an item is entered when it alone is shown, and among several by acting on it", async () => {
  const { page, log } = await harness.sit(`<p id="one" data-workings-item="Q1"><input type="radio" value="A"></p>
    <p id="two" data-workings-item="Q2" hidden><input type="radio" value="B"></p>`);
  await entered(page, "Q1");
  await page.evaluate("one.hidden = true; two.hidden = false");
  await entered(page, "Q2");
  await page.evaluate("two.dataset.workingsItem = 'Q3'");
  await entered(page, "Q3");
  await page.evaluate("one.hidden = false");
  await page.click("#one input");
  await page.evaluate("one.remove(); two.remove()");
  await page.waitForFunction("seen.at(-1).action === 'leave'");
  expect(await log()).toEqual([
    ...["Q1", "Q2", "Q3"].flatMap((item) => on(item, "enter", "leave")),
    ...on("Q1", "enter", "choose:A", "leave"),
  ]);
});

test("a radio button in a shadow root and an item in an iframe count against the right item", async () => {
  const radio = (value) => `<input type="radio" value="${value}">`;
  const inner = harness.addPage(`<p data-workings-item="Q3">${radio("C")}</p>`);
  const { page, log } = await harness.sit(`
    <div data-workings-item="Q1"><div><template shadowrootmode="open">${radio("A")}</template></div></div>
    <div><template shadowrootmode="open"><p data-workings-item="Q2"><slot></slot></p></template>${radio("B")}</div>
    <div data-workings-item="Q4"><iframe id="bare" src="${harness.addPage(radio("D"))}"></iframe></div>`);
  await page.evaluate(
    (src) =>
      new Promise((onload) =>
        document.body.append(Object.assign(document.createElement("iframe"), { id: "late", src, onload })),
      ),
    inner,
  );
  await page.click("[value=A]");
  await page.click("[value=B]");
  await page.frameLocator("#late").locator("input").click();
  await page.frameLocator("#bare").locator("input").click();
  const expected = ["A", "B", "C", "D"].flatMap((value, index) =>
    on(`Q${index + 1}`, "enter", `choose:${value}`, "leave"),
  );
  expect(await log()).toEqual(expected.slice(0, -1));
});

test("one character typed through an IME is one action", async () => {
  const { page, context, log } = await harness.sit(`<p data-workings-item="Q1"><input></p>`);
  await page.click("input");
  const devtools = await context.newCDPSession(page);
  for (const text of ["k", "か", "蚊"]) {
    await devtools.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
  }
  await devtools.send("Input.insertText", { text: "蚊" });
  expect(await page.inputValue("input")).toBe("蚊");
  expect(await log()).toEqual(on("Q1", "enter", "focus", "type"));
});

test("a burst of scrolling is one action, and hiding the page is recorded", async () => {
  const { page, log } = await harness.sit(`${CHOICES}<div style="height:9000px"></div>`);
  await entered(page, "Q1");
  await page.evaluate(async () => {
    await new Promise((resolve) => {
      addEventListener("scroll", resolve);
      scrollBy(0, 50);
    });
    for (let step = 0; step < 20; step++) document.dispatchEvent(new Event("scroll"));
    for (const value of ["hidden", "visible"]) {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }
  });
  expect(await log()).toEqual(on("Q1", "enter", "scroll", "hidden", "visible"));
});

test("explicit calls pair every enter with a leave, and faults never reach the host", async () => {
  const { page, log, uncaught } = await harness.sit("", { options: `onEvent() { throw new Error("the host's") }` });
  await page.evaluate(() => {
    capture.act("lost");
    capture.enter(7);
    capture.enter("7");
    capture.enter("");
    capture.act(null);
    capture.act("x".repeat(9999), "__proto__");
    capture.leave();
    capture.leave();
    Workings.startCapture().act("anything");
  });
  expect(await log()).toEqual([...on("7", "enter", "leave"), ...on("__proto__", "enter", "x".repeat(512), "leave")]);
  expect(await page.evaluate("faults")).toContain(`Error: Workings: "lost" was not recorded, because no item is open.`);
  expect(uncaught).toEqual([]);
});

test("after stop nothing is recorded, and starting again doubles nothing", async () => {
  const { page, stored } = await harness.sit(CHOICES);
  await entered(page, "Q1");
  expect(await page.evaluate("capture.stop()")).toBe(true);
  await page.click("[value=A]");
  await page.evaluate("capture.act('late', 'Q9'); start().stop(); capture = start()");
  await page.click("[value=B]");
  await flush(page);
  await eventually(stored).toEqual(on("Q1", "enter", "leave", "enter", "choose:B"));
});
