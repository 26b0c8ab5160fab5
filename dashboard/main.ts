/** The page for one cohort, opened as `#token=…&cohort=…&title=…`. A fragment reaches no server's logs. */
import { html, render } from "lit";
import { createClient } from "../sdk/client/index.ts";
import { takeFragment } from "../sdk/launch.ts";
import { tabValue } from "./base/stored-value.ts";
import { withEntries } from "./base/wording.ts";
import { PAGE_WORDING } from "./page-wording.ts";
import "./index.ts";

type View = "class" | "exam" | "batch";

/** Whoever hosts the page may translate it. A link may not, or it could put its own words in the page's mouth. */
const wording = document.querySelector("#workings-wording")?.textContent?.trim() || "{}";
const words = withEntries(PAGE_WORDING, JSON.parse(wording));

/** A link may name an API on this origin only, or it could have a teacher upload a sheet to a stranger. */
function apiAddress(api = ""): string {
  const configured = document.querySelector<HTMLMetaElement>("meta[name=workings-api]")?.content;
  if (configured) return new URL(configured, location.href).href;
  return api.startsWith(`${location.origin}/`) ? api : location.origin;
}

/** Each element is made when it is first shown, and kept, so that work in it outlives a look at another. */
async function runViews(main: HTMLElement, heading: unknown, attributes: Record<string, string>): Promise<void> {
  const kept = tabValue<View>(`workings-page ${attributes.cohort}`);
  const offered: View[] = ["class", "exam"];
  const elements = new Map<View, HTMLElement>();

  function draw(): void {
    const chosen = offered.find((view) => view === wanted) ?? offered[0];
    if (!elements.has(chosen)) {
      const element = document.createElement(`workings-${chosen}`);
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
      elements.set(chosen, element);
    }
    for (const [view, element] of elements) element.hidden = view !== chosen;
    const button = (view: View): unknown =>
      html`<button aria-pressed=${view === chosen} @click=${() => choose(view)}>${words[`page.${view}`]}</button>`;
    render(
      html`<div class="title">${heading}<nav aria-label=${words["page.views"]}>${offered.map(button)}</nav></div>${[...elements.values()]}`,
      main,
    );
  }

  function choose(view: View): void {
    wanted = view;
    kept.write(view);
    draw();
  }

  let wanted = kept.read();
  draw();
  // Only the server knows whether the token grants jobs.
  const client = createClient({ url: attributes.api, token: attributes.token });
  if (await client.listJobs().then(Boolean, () => false)) offered.push("batch");
  draw();
}

const { token, cohort, title, api, names = "{}", titles = "{}" } = takeFragment("workings-teacher");
const main = document.querySelector("main") as HTMLElement;
const heading = html`<h1 dir="auto">${title || words["page.title"]}</h1>`;
addEventListener("hashchange", () => location.reload());
// A file dropped beside a drop zone would otherwise be opened in place of the dashboard.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
document.title = [title, words["page.title"], "Workings"].filter(Boolean).join(" · ");
if (token && cohort) runViews(main, heading, { api: apiAddress(api), token, cohort, names, titles, wording });
else render(html`<div class="title">${heading}</div><p role="alert">${words["page.noAccess"]}</p>`, main);
