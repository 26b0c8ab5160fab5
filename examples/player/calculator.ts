import { type Html, html } from "workings/reports";
import { requireElement } from "./dom.ts";

const KEYS = "C √ x² ÷ 7 8 9 × 4 5 6 − 1 2 3 + 0 . =".split(" ");
const UNARY: Record<string, (value: number) => number> = { "√": Math.sqrt, "x²": (value) => value * value };
const BINARY: Record<string, (left: number, right: number) => number> = {
  "÷": (left, right) => left / right,
  "×": (left, right) => left * right,
  "−": (left, right) => left - right,
  "+": (left, right) => left + right,
};
const DIGITS = 10;

/** Every key is recorded under one name, so the log shows that the calculator was used and not what for. */
export const calculatorMarkup: Html = html`<div id="calculator" class="calculator" role="group" aria-label="Calculator" hidden>
  <output>0</output>
  ${KEYS.map((key) => html`<button type="button" data-workings-action="tool:calculator:key">${key}</button>`)}
</div>`;

export function runCalculator(form: HTMLElement): void {
  const calculator = requireElement("#calculator", form);
  const toggle = requireElement("[aria-controls=calculator]", form);
  toggle.onclick = () => {
    toggle.ariaExpanded = String(!calculator.toggleAttribute("hidden"));
  };
  const press = createCalculator();
  for (const key of calculator.querySelectorAll("button")) {
    key.onclick = () => {
      requireElement("output", calculator).textContent = press(key.textContent);
    };
  }
}

/** Works left to right, as a pocket calculator does. Each press returns the display. */
function createCalculator(): (key: string) => string {
  let display = "0";
  let last: "digit" | "result" | "operator" = "result";
  let waiting: ((right: number) => number) | undefined;
  const show = (value: number): void => {
    display = Number.isFinite(value) ? String(Number(value.toPrecision(DIGITS))) : "Error";
    last = "result";
  };
  return (key) => {
    if (/[\d.]/.test(key)) {
      const typed = ((last === "digit" ? display : "0") + key).replace(/^0(?=\d)/, "");
      if (typed.length <= DIGITS && !Number.isNaN(Number(typed))) display = typed;
      last = "digit";
    } else if (key in UNARY) {
      show(UNARY[key](Number(display)));
    } else {
      if (key === "C") show(0);
      else show(waiting && last !== "operator" ? waiting(Number(display)) : Number(display));
      const left = Number(display);
      waiting = key in BINARY ? (right) => BINARY[key](left, right) : undefined;
      if (waiting) last = "operator";
    }
    return display;
  };
}
