import { captureMathField } from "../../../examples/recipes/mathlive.ts";

MathfieldElement.soundsDirectory = null;
MathfieldElement.fontsDirectory = null;
document.querySelector("#root").innerHTML = `
  <div data-workings-item="Q1"><p>Write a half as a fraction.</p><math-field style="width: 20em"></math-field></div>`;
captureMathField(Workings.startCapture(ticket), document.querySelector("math-field"), "Q1");
