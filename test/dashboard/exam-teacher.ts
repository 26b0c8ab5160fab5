/** A teacher at `<workings-exam>`, who finds controls by their words, and uses only a mouse or only a keyboard. */
import { shownText } from "../support/dashboard.ts";

/** Runs in the page. */
function install() {
  const root = () =>
    document.querySelector("workings-exam")?.shadowRoot?.querySelector("workings-exam-workspace")?.shadowRoot;
  const roots = () => [root(), root().querySelector("workings-exam-markup")?.shadowRoot].filter(Boolean);
  const scopes = () => (root().querySelector("dialog[open]") ? [root().querySelector("dialog")] : roots());
  const wordsOf = (control) =>
    (
      control.ariaLabel ?? (control.labels?.[0]?.querySelector("span") ?? control.labels?.[0] ?? control).textContent
    ).trim();
  const focused = (within = document) =>
    within.activeElement?.shadowRoot?.activeElement ? focused(within.activeElement.shadowRoot) : within.activeElement;
  const controls = () =>
    scopes().flatMap((scope) => [...scope.querySelectorAll("button, input, select, a, [tabindex='0']")]);
  const blobs = [];
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => blobs.push(blob) && createObjectURL(blob);
  HTMLAnchorElement.prototype.click = () => {};
  globalThis.print = () => {};
  globalThis.exam = {
    root,
    blobs,
    focused,
    isIdle: () => root()?.querySelector(".exam")?.dataset.busy === "false",
    find(words, nth) {
      const found = controls().filter((control) => wordsOf(control).startsWith(words))[nth];
      if (!found) throw new Error(`No "${words}" among ${controls().map(wordsOf).join(" | ").slice(0, 1500)}`);
      return found;
    },
    /** How many stops away it is. From anything that is no stop, one step is taken, and the count made again. */
    tabsTo(control) {
      const all = controls();
      if (all.includes(focused())) return all.indexOf(control) - all.indexOf(focused());
      return focused().compareDocumentPosition(control) === Node.DOCUMENT_POSITION_PRECEDING ? -1 : 1;
    },
  };
}

export async function teacherAt(page, device) {
  const { keyboard } = page;
  /** A file is read before its upload starts, so one idle moment proves nothing. */
  const idle = () =>
    page.evaluate(async () => {
      for (let calm = 0; calm < 3; calm = exam.isIdle() ? calm + 1 : 0)
        await new Promise((resolve) => setTimeout(resolve, 5));
    });
  const load = async (loading) => {
    await loading;
    await page.evaluate(install);
    await idle();
  };
  const find = (words, nth = 0) => page.evaluateHandle((...given) => exam.find(...given), words, nth);
  const repeat = async (key, times) => {
    for (let count = 0; count < times; count++) await keyboard.press(key);
  };
  async function tabTo(control) {
    for (let tries = 0; tries < 20; tries++) {
      const steps = await control.evaluate((target) => exam.tabsTo(target));
      if (steps === 0) return;
      if (steps < 0) await keyboard.down("Shift");
      await repeat("Tab", Math.abs(steps));
      if (steps < 0) await keyboard.up("Shift");
    }
    throw new Error("Tab does not reach it.");
  }
  async function press(words, { nth = 0, count = 1 } = {}) {
    const control = await find(words, nth);
    if (device === "mouse") await control.click({ count });
    else {
      await tabTo(control);
      await keyboard.press((await control.evaluate(({ type }) => type)) === "checkbox" ? "Space" : "Enter");
    }
    await idle();
  }
  await load();
  return {
    press,
    idle,
    reload: () => load(page.reload()),
    text: () => shownText(page),
    async type(words, text, nth = 0) {
      const field = await find(words, nth);
      await (device === "mouse" ? field.click({ count: 3 }) : tabTo(field));
      await keyboard.press("Backspace");
      await keyboard.type(text);
    },
    /** A headless browser draws no list for the mouse to pick from, so that one choice is made by script. */
    async choose(words, option, nth = 0) {
      const select = await find(words, nth);
      const [value, steps] = await select.evaluate(({ options, selectedIndex }, wanted) => {
        const found = [...options].find(({ text }) => text.startsWith(wanted));
        return [found.value, found.index - selectedIndex];
      }, option);
      if (device === "mouse") await select.select(value);
      else await tabTo(select).then(() => repeat(steps < 0 ? "ArrowUp" : "ArrowDown", Math.abs(steps)));
      await idle();
    },
    async upload(words, ...paths) {
      const input = await find(words);
      if (device === "keyboard") await tabTo(input);
      await page.evaluate(() => {
        exam.changed = new Promise((resolve) =>
          new MutationObserver(resolve).observe(exam.root(), { subtree: true, childList: true }),
        );
      });
      await input.uploadFile(...paths);
      await page.evaluate(() => exam.changed.then(() => {}));
      await idle();
    },
    /** The heads are row 0 and column −1. */
    async openCell(row, column) {
      const cell = (selector) => page.evaluateHandle((own) => exam.root().querySelector(`.grid ${own}`), selector);
      if (device === "mouse") {
        const target = await cell(`[data-row="${row}"][data-column="${column}"]`);
        await target.evaluate((own) => own.scrollIntoView({ block: "center", inline: "center" }));
        await target.click();
      } else {
        await tabTo(await cell("[tabindex='0']"));
        await keyboard.press("Home");
        await repeat("PageUp", 4);
        await repeat("ArrowDown", row);
        await repeat("ArrowRight", column + 1);
        await keyboard.press("Enter");
      }
      await idle();
    },
    async download(words) {
      const before = await page.evaluate(() => exam.blobs.length);
      await press(words);
      await page.waitForFunction((count) => exam.blobs.length > count, { polling: 10 }, before);
      return page.evaluate(() => exam.blobs.at(-1).text());
    },
  };
}
