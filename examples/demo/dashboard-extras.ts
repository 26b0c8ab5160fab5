/** What the demo adds to the dashboard's page, as a host would: names and titles, its own links, and files to try. */
import type { WorkingsBatch } from "workings/dashboard";
import { nameOf, TITLES } from "./roster.ts";

const TRY_IN_BATCH = {
  "simulated-logs.csv": "1,000 students",
  "simulated-logs-reordered-options.csv": "After a question was edited",
  "simulated-logs-other-headings.csv": "With unfamiliar headings",
};

const main = document.querySelector("main") as HTMLElement;
document.querySelector(".masthead")?.insertAdjacentHTML(
  "beforeend",
  `<nav aria-label="Demo">
    <a href="/">Take the test</a><a href="/demo/teacher" aria-current="page">Teacher dashboard</a>
  </nav>
  <p>Demo. Everyone but a visitor is simulated, as are the model's training data and the sample files.</p>`,
);
main.insertAdjacentHTML(
  "beforebegin",
  `<aside class="samples" data-for="workings-exam" aria-label="Sample marks" hidden>
    Simulated marks to download and drop in:
    <a href="/demo/simulated-second-mock.csv" download>A clean sheet</a>
    <a href="/demo/simulated-mock-with-slips.csv" download>With slips to correct</a>
  </aside>
  <aside class="samples" data-for="workings-batch" aria-label="Sample logs" hidden>
    Try a simulated log:
    ${Object.entries(TRY_IN_BATCH)
      .map(([name, label]) => `<button value="${name}">${label}</button>`)
      .join("")}
  </aside>`,
);

for (const button of document.querySelectorAll<HTMLButtonElement>(".samples button")) {
  button.onclick = async () => {
    const file = new File([await (await fetch(`/demo/${button.value}`)).blob()], button.value);
    await main.querySelector<WorkingsBatch>("workings-batch")?.startWith([file]);
  };
}

/** The page makes each element when it is first shown. */
function dress(): void {
  for (const element of main.querySelectorAll("workings-class, workings-exam, workings-batch"))
    Object.assign(element, { names: nameOf, titles: TITLES });
  for (const samples of document.querySelectorAll<HTMLElement>(".samples"))
    samples.hidden = !main.querySelector(`${samples.dataset.for}:not([hidden])`);
}

new MutationObserver(dress).observe(main, { subtree: true, childList: true, attributeFilter: ["hidden"] });
dress();
