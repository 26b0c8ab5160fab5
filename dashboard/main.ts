/** The page for one cohort, opened as `#token=…&cohort=…&title=…`. A fragment reaches no server's logs. */
import { html, render } from "lit";
import { createClient } from "../sdk/client/index.ts";
import { takeFragment } from "../sdk/launch.ts";
import { tabValue } from "./base/stored-value.ts";
import "./index.ts";

const WORDS = {
  title: "Teacher dashboard",
  views: "Views",
  noAccess: "Open this dashboard from your course, which gives it access to your class.",
  "workings-class": "Live class",
  "workings-exam": "Mock exams",
  "workings-batch": "Batch scoring",
};

type Tag = keyof typeof WORDS & `workings-${string}`;

/** A link may name an API on this origin only, or it could have a teacher upload a sheet to a stranger. */
function apiAddress(api = ""): string {
  const configured = document.querySelector<HTMLMetaElement>("meta[name=workings-api]")?.content;
  if (configured) return new URL(configured, location.href).href;
  return api.startsWith(`${location.origin}/`) ? api : location.origin;
}

/** Each element is made when it is first shown, and kept, so that work in it outlives a look at another. */
async function runViews(main: HTMLElement, heading: unknown, attributes: Record<string, string>): Promise<void> {
  const kept = tabValue<Tag>(`workings-page ${attributes.cohort}`);
  const offered: Tag[] = ["workings-class", "workings-exam"];
  const elements = new Map<Tag, HTMLElement>();

  function draw(): void {
    const chosen = offered.find((tag) => tag === wanted) ?? offered[0];
    if (!elements.has(chosen)) {
      const element = document.createElement(chosen);
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
      elements.set(chosen, element);
    }
    for (const [tag, element] of elements) element.hidden = tag !== chosen;
    const button = (tag: Tag): unknown =>
      html`<button aria-pressed=${tag === chosen} @click=${() => choose(tag)}>${WORDS[tag]}</button>`;
    render(
      html`<div class="title">${heading}<nav aria-label=${WORDS.views}>${offered.map(button)}</nav></div>${[...elements.values()]}`,
      main,
    );
  }

  function choose(tag: Tag): void {
    wanted = tag;
    kept.write(tag);
    draw();
  }

  let wanted = kept.read();
  draw();
  // Only the server knows whether the token grants jobs.
  const client = createClient({ url: attributes.api, token: attributes.token });
  if (await client.listJobs().then(Boolean, () => false)) offered.push("workings-batch");
  draw();
}

const { token, cohort, title, api, names = "{}", titles = "{}" } = takeFragment("workings-teacher");
const main = document.querySelector("main") as HTMLElement;
const heading = html`<h1 dir="auto">${title || WORDS.title}</h1>`;
addEventListener("hashchange", () => location.reload());
// A file dropped beside a drop zone would otherwise be opened in place of the dashboard.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
if (title) document.title = `${title} · ${document.title}`;
if (token && cohort) runViews(main, heading, { api: apiAddress(api), token, cohort, names, titles });
else render(html`<div class="title">${heading}</div><p role="alert">${WORDS.noAccess}</p>`, main);
