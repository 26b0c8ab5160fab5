import type { SurveyModel } from "survey-core";
import type { Capture } from "workings/sdk";

/** Call it before the survey is rendered. */
export function captureSurvey(capture: Capture, survey: SurveyModel): void {
  survey.onAfterRenderQuestion.add((_, { question, htmlElement }) => {
    Object.assign(htmlElement.dataset, { workingsItem: question.name, workingsItemType: question.getType() });
    // A dropdown's list does not carry its values, so its answers are taken from the model.
    htmlElement.toggleAttribute("data-workings-ignore", question.getType() === "dropdown");
  });
  survey.onValueChanged.add((_, { question }) => {
    if (question?.getType() === "dropdown") capture.act(`choose:${question.selectedItem?.value ?? ""}`, question.name);
  });
}
