/** The files of small apps that users might write. */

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
