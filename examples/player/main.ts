import type { Estimate } from "workings";
import { type Html, html } from "workings/reports";
import type { ActionEvent } from "workings/sdk";
import { keepAnswers } from "./answers.ts";
import { answeredCard, finishedCard, markedCard, savedCard, welcomeCard } from "./cards.ts";
import { render, requireElement } from "./dom.ts";
import { type Marking, openSitting, type Sitting } from "./host.ts";
import { recall, remember } from "./memory.ts";
import { estimatesPanel, type Progress } from "./panel.ts";
import { type Answer, showQuestion } from "./question-view.ts";
import { QUESTIONS, type Question } from "./questions.ts";
import { startTracking } from "./tracking.ts";

const LOG_LENGTH = 14;
const RETRY_MS = 2000;
const stage = requireElement("#stage");
const fault = requireElement("#fault");

async function run(sitting: Sitting): Promise<void> {
  const { student, marks } = sitting;
  const saved = recall();
  const progress: Progress = { marks, trace: saved.trace?.slice(0, Object.keys(marks).length + 1) ?? [] };
  const markings = new Map<string, Marking>();
  /** Answered here, whether or not a mark has come. */
  const submitted = new Set<string>();
  let estimate: Estimate | undefined;
  /** Draws the card on the stage again, where it awaits a mark. */
  let redraw: (() => void) | undefined;
  remember({ student });

  const tracking = startTracking(sitting, {
    onEvent: logEvent,
    onEstimate(latest, onDevice) {
      const source = requireElement("#source");
      source.className = latest ? "" : "offline";
      source.textContent = latest ? (onDevice ? "On this device" : "From the API") : "Offline. Actions are kept";
      estimate = latest;
      if (!latest) return;
      progress.trace[Object.keys(marks).length + Number(progress.open !== undefined)] = latest.ability ?? null;
      remember({ trace: progress.trace });
      render(requireElement("#estimates"), estimatesPanel(latest, progress));
    },
  });
  const answers = keepAnswers(student, (item, marking) => {
    marks[item] = marking.mark;
    markings.set(item, marking);
    tracking.refresh().then(() => redraw?.());
  });
  const left = (): Question[] =>
    QUESTIONS.filter(({ id }) => !(id in marks || submitted.has(id) || answers.isWaiting(id)));

  function nextQuestion(): Question | undefined {
    const withId = (wanted?: string): Question | undefined => left().find(({ id }) => id === wanted);
    return (
      withId(recall().open) ??
      (left().length < QUESTIONS.length ? withId(estimate?.next?.item) : undefined) ??
      left()[0]
    );
  }

  function goOn(): void {
    const question = nextQuestion();
    const draft = question?.id === recall().open ? recall().draft : undefined;
    progress.open = question?.id;
    remember({ open: question?.id, draft });
    redraw = undefined;
    if (!question) return void showEnd();
    showQuestion(stage, question, {
      place: `${QUESTIONS.length - left().length + 1} of ${QUESTIONS.length}`,
      draft,
      onChange: (answer) => remember({ open: question.id, draft: answer }),
      onSubmit: (answer) => submit(question, answer),
    });
    focusStage();
  }

  function showEnd(): void {
    const unmarked = QUESTIONS.filter(({ id }) => !(id in marks)).length;
    const total = Object.values(marks).reduce((sum, mark) => sum + mark, 0);
    showCard(finishedCard(total, unmarked), startAgain);
    redraw = unmarked > 0 ? showEnd : undefined;
  }

  async function submit(question: Question, answer: Answer): Promise<void> {
    const { id } = question;
    const isSecond = id in marks || answers.isWaiting(id);
    submitted.add(id);
    progress.open = undefined;
    if (recall().open === id) remember({ open: undefined, draft: undefined });
    tracking.leaveQuestion();
    if (!isSecond) await answers.submit(id, answer);
    if (markings.has(id)) await tracking.refresh();
    const show = (): void => {
      const marking = markings.get(id);
      const next = nextQuestion();
      if (isSecond || marking?.alreadyAnswered) showCard(answeredCard(question, next), goOn);
      else showCard(marking ? markedCard(question, marking, estimate, next) : savedCard(question, next), goOn);
      redraw = isSecond || marking ? undefined : () => markings.has(id) && show();
    };
    show();
  }

  // Another tab has had an answer marked.
  addEventListener("storage", async ({ oldValue, newValue }) => {
    const waitingIn = (text: string | null): number => JSON.parse(text ?? "{}").waiting?.length ?? 0;
    if (waitingIn(newValue) >= waitingIn(oldValue)) return;
    Object.assign(marks, (await openSitting(student).catch(() => undefined))?.marks);
    await tracking.refresh();
    redraw?.();
  });
  // It may have been worked on meanwhile.
  addEventListener("focus", tracking.refresh);

  const onDevice = requireElement<HTMLInputElement>("#on-device");
  onDevice.onchange = async () => {
    const wanted = onDevice.checked;
    onDevice.disabled = true;
    onDevice.checked = false;
    fault.textContent = "";
    try {
      await tracking.scoreOnDevice(wanted);
      onDevice.checked = wanted;
    } catch {
      fault.textContent = "The model could not be fetched. Try again once you are online.";
    }
    onDevice.disabled = false;
  };

  await answers.sendWaiting();
  await tracking.refresh();
  if (saved.open || left().length < QUESTIONS.length) goOn();
  else showCard(welcomeCard(), goOn);
}

function showCard(card: Html, onButton: () => void): void {
  render(stage, card);
  requireElement("button", stage).onclick = onButton;
  focusStage();
}

/** The second half of a double click would land on whatever has just taken the button's place. */
function focusStage(): void {
  const swallow = (event: MouseEvent): void => {
    if (event.detail > 1) {
      event.preventDefault();
      event.stopPropagation();
    } else stage.removeEventListener("click", swallow, true);
  };
  stage.addEventListener("click", swallow, true);
  requireElement("h1").focus();
}

function startAgain(): void {
  remember({ student: undefined, trace: undefined, open: undefined, draft: undefined });
  location.reload();
}

function logEvent({ item, action }: ActionEvent): void {
  const log = requireElement("#log");
  log.insertAdjacentHTML("afterbegin", String(html`<li><span>${item}</span> ${action}</li>`));
  log.children[LOG_LENGTH]?.remove();
}

async function start(): Promise<void> {
  const sitting = await openSitting(recall().student).catch(() => undefined);
  fault.textContent = sitting
    ? ""
    : "The server could not be reached. Nothing is lost, and the test will open once it can be.";
  if (sitting) await run(sitting);
  else setTimeout(start, RETRY_MS);
}

await start();
