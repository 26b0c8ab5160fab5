/** A teacher at `<workings-exam>`, who finds controls by their words, and uses only a mouse or only a keyboard. */
import { shownText } from "../support/dashboard.ts";

const WEBDRIVER_KEYS = {
  Tab: "\uE004",
  PageUp: "\uE00E",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
};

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
    /** Brings it into view, and throws where a mouse could not reach it. */
    pointAt(control) {
      control.scrollIntoView({ block: "center", inline: "center" });
      const [{ x, y, width, height }] = control.getClientRects();
      const point = [x + width / 2, y + height / 2];
      if (!control.contains(control.getRootNode().elementFromPoint(...point)))
        throw new Error(`"${wordsOf(control)}" is covered.`);
      return point;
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
  /** A control is an expression that finds it in the page. A handle would cost a round trip to make, and one to use. */
  const find = (words, nth = 0) => `exam.find(${JSON.stringify(words)}, ${nth})`;
  const on = (control, use, value) => page.evaluate(`(${use})(${control}, ${JSON.stringify(value)})`);
  /** Waiting for each press in turn would be most of a test's time. */
  const repeat = (key, times) => {
    if (times === 0) return undefined;
    if (page.browser().protocol === "webDriverBiDi") return keyboard.type(WEBDRIVER_KEYS[key].repeat(times));
    return Promise.all(Array.from({ length: times }, () => [keyboard.down(key), keyboard.up(key)]).flat());
  };
  /** The driver's own click takes several frames and round trips to find this point. */
  const click = async (control, count = 1) => page.mouse.click(...(await on(control, "exam.pointAt")), { count });
  async function tabTo(control) {
    for (let tries = 0; tries < 20; tries++) {
      const steps = await on(control, "exam.tabsTo");
      if (steps === 0) return;
      if (steps < 0) await keyboard.down("Shift");
      await repeat("Tab", Math.abs(steps));
      if (steps < 0) await keyboard.up("Shift");
    }
    throw new Error("Tab does not reach it.");
  }
  async function press(words, { nth = 0, count = 1 } = {}) {
    const control = find(words, nth);
    if (device === "mouse") await click(control, count);
    else {
      await tabTo(control);
      await keyboard.press((await on(control, ({ type }) => type)) === "checkbox" ? "Space" : "Enter");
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
      const field = find(words, nth);
      await (device === "mouse" ? click(field, 3) : tabTo(field));
      await keyboard.type(text);
    },
    /** A headless browser draws no list for the mouse to pick from, so the mouse goes as far as the list, and a script picks. */
    async choose(words, option, nth = 0) {
      const select = find(words, nth);
      const [value, steps] = await on(
        select,
        ({ options, selectedIndex }, wanted) => {
          const found = [...options].find(({ text }) => text.startsWith(wanted));
          return [found.value, found.index - selectedIndex];
        },
        option,
      );
      if (device === "mouse")
        await on(
          select,
          (own, chosen) => {
            exam.pointAt(own);
            own.value = chosen;
            own.dispatchEvent(new Event("change"));
          },
          value,
        );
      else await tabTo(select).then(() => repeat(steps < 0 ? "ArrowUp" : "ArrowDown", Math.abs(steps)));
      await idle();
    },
    async upload(words, ...paths) {
      const input = find(words);
      if (device === "keyboard") await tabTo(input);
      await page.evaluate(() => {
        exam.changed = new Promise((resolve) =>
          new MutationObserver(resolve).observe(exam.root(), { subtree: true, childList: true }),
        );
      });
      await (await page.evaluateHandle(input)).uploadFile(...paths);
      await page.evaluate(() => exam.changed.then(() => {}));
      await idle();
    },
    /** The heads are row 0 and column −1. */
    async openCell(row, column) {
      const cell = (selector) => `exam.root().querySelector(\`.grid ${selector}\`)`;
      if (device === "mouse") await click(cell(`[data-row="${row}"][data-column="${column}"]`));
      else {
        await tabTo(cell("[tabindex='0']"));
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
