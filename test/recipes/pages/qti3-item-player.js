import { captureQtiItem } from "../../../examples/recipes/qti3-item-player.ts";

const item = (identifier, baseType, cardinality, body) => `
  <qti-assessment-item xmlns="http://www.imsglobal.org/xsd/imsqtiasi_v3p0" identifier="${identifier}" title="${identifier}" adaptive="false" time-dependent="false">
    <qti-response-declaration identifier="RESPONSE" cardinality="${cardinality}" base-type="${baseType}"></qti-response-declaration>
    <qti-item-body>${body}</qti-item-body>
  </qti-assessment-item>`;
const choices = Object.entries({ A: "one half", B: "one third", C: "one quarter" })
  .map(([id, text]) => `<qti-simple-choice identifier="${id}">${text}</qti-simple-choice>`)
  .join("");
const items = [
  item(
    "Q1",
    "identifier",
    "single",
    `<qti-choice-interaction response-identifier="RESPONSE" max-choices="1" shuffle="true">${choices}</qti-choice-interaction>`,
  ),
  item(
    "Q2",
    "string",
    "single",
    `<p>Half of 14 is <qti-text-entry-interaction response-identifier="RESPONSE"></qti-text-entry-interaction></p>`,
  ),
  item(
    "Q3",
    "identifier",
    "ordered",
    `<qti-order-interaction response-identifier="RESPONSE" class="qti-choices-top" min-choices="3" max-choices="3">${choices}</qti-order-interaction>`,
  ),
];

const capture = Workings.startCapture(ticket);
new Vue({
  el: "#root",
  render: (h) =>
    h(qti3Player.default ?? qti3Player, {
      on: {
        notifyQti3PlayerReady(player) {
          document.querySelector("#next").onclick = () =>
            player.loadItemFromXml(items.shift(), { guid: `${items.length}` });
        },
        notifyQti3ItemReady: (item) => captureQtiItem(capture, item),
      },
    }),
});
