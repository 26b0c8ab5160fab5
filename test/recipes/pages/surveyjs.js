import { captureSurvey } from "../../../examples/recipes/surveyjs.ts";

const choices = [
  { value: "A", text: "one half" },
  { value: "B", text: "one third" },
];
const survey = new Survey.Model({
  pages: [
    { elements: [{ type: "radiogroup", name: "Q1", choices }] },
    {
      elements: [
        { type: "text", name: "Q2" },
        { type: "checkbox", name: "Q3", choices },
      ],
    },
    { elements: [{ type: "dropdown", name: "Q4", choices }] },
  ],
});
captureSurvey(Workings.startCapture(ticket), survey);
survey.render(document.querySelector("#root"));
