/** What the demo adds to the dashboard's page: its own links, and simulated files to try. */
import { requireElement, withErrorShown } from "../player/dom.ts";

requireElement(".masthead").insertAdjacentHTML(
  "beforeend",
  `<nav aria-label="Demo">
    <a href="/">Take the test</a><a href="/demo/teacher" aria-current="page">Teacher dashboard</a>
  </nav>
  <p>Demo. Students whose ids start with “sim” are simulated.</p>`,
);
offerSample("#sheets", "simulated-marks.csv", "Try a simulated sheet");
offerSample("#jobs", "simulated-logs.csv", "Try 1,000 simulated students");

/** Adds a button that puts the file into the view's own file input, as if the visitor had chosen it. */
function offerSample(view: string, name: string, label: string): void {
  const input = requireElement<HTMLInputElement>(`${view} input[type=file]`);
  const button = Object.assign(document.createElement("button"), { className: "button", textContent: label });
  button.onclick = () =>
    withErrorShown(requireElement("#fault"), async () => {
      const chosen = new DataTransfer();
      chosen.items.add(new File([await (await fetch(`/demo/${name}`)).blob()], name));
      input.files = chosen.files;
      input.dispatchEvent(new Event("change"));
    });
  requireElement(`${view} .drop .actions`).append(button);
}
