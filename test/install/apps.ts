/** The files of small apps that users might write. */
import { readFileSync } from "node:fs";

export const viteApp = {
  "index.html": '<div data-workings-item="Q1"></div><script type="module" src="/main.ts"></script>',
  "main.ts": `
    import { startCapture } from "workings/sdk";
    import { createClient } from "workings/sdk/client";
    import { loadOnDeviceScorer } from "workings/sdk/on-device";

    const ticket = { url: location.origin, attempt: "a", token: "t" };
    startCapture(ticket);
    console.log(await createClient(ticket).readEstimate(ticket.attempt));
    console.log(await loadOnDeviceScorer({ ...ticket, wasm: "/ort.wasm" }));`,
  "vite.config.js": `
    const listModules = {
      name: "list-modules",
      generateBundle() {
        this.emitFile({ type: "asset", fileName: "modules.json", source: JSON.stringify([...this.getModuleIds()]) });
      },
    };
    export default { plugins: [listModules] };`,
};

/** Its component is the manual's own. */
export const reactApp = (props) => ({
  "index.html": '<main></main><script type="module" src="/main.tsx"></script>',
  "lesson.tsx": /```tsx\n(.*?)```/s.exec(readFileSync("docs/dashboard.md", "utf8"))[1],
  "main.tsx": `
    import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import { Lesson } from "./lesson";

    createRoot(document.querySelector("main")!).render(<StrictMode><Lesson {...${JSON.stringify(props)}} /></StrictMode>);`,
});

/** CommonJS, which is what `cdk init` makes. */
export const cdkApp = {
  "package.json": { private: true },
  "cdk.json": { app: "node app.js" },
  "app.js": `
    const { App, Stack } = require("aws-cdk-lib");
    const { Workings } = require("workings/cdk");

    new Workings(new Stack(new App(), "School"), "Workings", { origins: ["https://lms.example.org"] });`,
};

/** Makes Node report another version than its own. */
export const asNode20 = `data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.20.0"})`;
