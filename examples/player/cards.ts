/** What the stage shows between questions. None is marked as an item, so time spent here counts towards none. */
import type { Estimate } from "workings";
import { counted, type Html, html } from "workings/reports";
import { formatChance } from "./format.ts";
import type { Marking } from "./host.ts";
import { QUESTIONS, type Question } from "./questions.ts";

const LEARNT_KEY = "It has learnt the right moves, which is why a real exam hides estimates from students.";
const BASIS = { choice: LEARNT_KEY, drag: LEARNT_KEY, typed: "It sees how you typed, never what." };

export const welcomeCard = (): Html => html`<div class="message">
  <p class="eyebrow">Practice test · ${QUESTIONS.length} questions · about 3 minutes</p>
  <h1 tabindex="-1">See what your working says about you</h1>
  <p class="lead">Workings reads how you answer as well as what you answer. Take this short maths test and watch its
    estimates move with every choice, keystroke and drag.</p>
  <ul class="tries">
    <li><b>Get a few right</b> and your ability rises as its interval narrows.</li>
    <li><b>Answer one in a second or two</b> and it is flagged as a rapid guess.</li>
    <li><b>Reload the page or go offline</b> and no action or answer is lost.</li>
  </ul>
  <div class="actions"><button class="button primary">Start the test</button></div>
</div>`;

export function markedCard(question: Question, marking: Marking, estimate?: Estimate, next?: Question): Html {
  const { mark, maximum, working } = marking;
  const item = estimate?.items?.[question.id];
  const [tone, verdict] =
    mark === maximum ? ["good", "Correct"] : ["warm", mark > 0 ? "Partly right" : "Not this time"];
  const suggested = next && next.id === estimate?.next?.item;
  return html`<div class="message">
    <p class="eyebrow">${question.id} · ${question.topic}</p>
    <h1 tabindex="-1">${verdict} <span class="tag ${tone}">${mark} of ${maximum}</span>
      ${item?.rapidGuess && html`<span class="tag warm">Rapid guess</span>`}</h1>
    <p class="working">${working}</p>
    <ul class="tries">
      ${item && html`<li>Without seeing the mark, the model gave you a <b>${formatChance(item.pCorrect)}</b> chance. ${BASIS[question.kind]}</li>`}
      ${item?.rapidGuess && html`<li>That took under a tenth of the usual time, so it is flagged. Its mark still counts.</li>`}
      ${suggested && !estimate.next?.stop && html`<li><b>${next.id}</b> comes next, because it will tell most about your ability.</li>`}
      ${next && estimate?.next?.stop && html`<li>An adaptive test would stop here, but you can carry on.</li>`}
    </ul>
    ${onward(next)}
  </div>`;
}

const onward = (next?: Question): Html =>
  html`<div class="actions"><button class="button primary">${next ? "Next question" : "Finish"}</button></div>`;

const unmarkedCard =
  (heading: string, lead: string) =>
  (question: Question, next?: Question): Html =>
    html`<div class="message">
    <p class="eyebrow">${question.id} · ${question.topic}</p>
    <h1 tabindex="-1">${heading}</h1>
    <p class="lead">${lead}</p>
    ${onward(next)}
  </div>`;

export const savedCard = unmarkedCard(
  "Answer saved",
  "The server could not be reached. Your answer is kept on this device, and will be marked once it can be. You can carry on.",
);

export const answeredCard = unmarkedCard(
  "Already answered",
  "You answered this question in another tab, and that answer stands.",
);

export const finishedCard = (total: number, unmarked: number): Html => html`<div class="message">
  <p class="eyebrow">Finished</p>
  <h1 tabindex="-1">${
    unmarked > 0
      ? `${counted(unmarked, "answer")} will be marked once the server can be reached.`
      : `You scored ${counted(total, "mark")}. Now see what a teacher sees.`
  }</h1>
  <p class="lead">You are the <b>visitor</b> in a class of simulated students who are sitting the same test.</p>
  <ul class="tries">
    <li><b>The live class</b> shows who needs a look and why, and how each student went about each question.</li>
    <li><b>A mock exam's marks</b>, dropped in as they are, say what to reteach and who needs what.</li>
    <li><b>Batch scoring</b> takes a whole cohort's log.</li>
  </ul>
  <div class="actions">
    <a class="button primary" href="/demo/teacher">Open the teacher dashboard</a>
    <button class="button">Take it again</button>
  </div>
</div>`;
