import type { Estimate } from "workings";
import { counted, type Html, html } from "workings/reports";
import type { ActionEvent } from "workings/sdk";
import { finishedCard, markedCard, welcomeCard } from "./cards.ts";
import { render, requireElement, withErrorShown } from "./dom.ts";
import { markAnswer, openSitting } from "./host.ts";
import { estimatesPanel, type Progress } from "./panel.ts";
import { type Answer, showQuestion } from "./question-view.ts";
import { QUESTIONS, type Question } from "./questions.ts";
import { startTracking } from "./tracking.ts";

const LOG_LENGTH = 14;
const stage = requireElement("#stage");
const fault = requireElement("#fault");
const memory = {
  read: (): (Partial<Progress> & { student?: string }) | null =>
    JSON.parse(localStorage.getItem("workings-demo") ?? "null"),
  write: (value: object): void => localStorage.setItem("workings-demo", JSON.stringify(value)),
};

async function run(): Promise<void> {
  const saved = memory.read();
  const sitting = await openSitting(saved?.student);
  const { student, marks } = sitting;
  const answered = (): number => Object.keys(marks).length;
  const progress: Progress = { marks, trace: saved?.trace?.slice(0, answered() + 1) ?? [] };
  if (saved?.open && !(saved.open in marks)) progress.open = saved.open;
  const save = (): void => memory.write({ student, trace: progress.trace, open: progress.open });
  let estimate: Estimate | undefined;
  save();

  const tracking = startTracking(sitting, {
    onEvent: logEvent,
    onEstimate(latest, onDevice) {
      const source = requireElement("#source");
      source.className = latest ? "" : "offline";
      source.textContent = latest ? (onDevice ? "On this device" : "From the API") : "Offline. Actions are kept";
      estimate = latest;
      if (!latest) return;
      progress.trace[answered() + Number(progress.open !== undefined)] = latest.ability ?? null;
      save();
      render(requireElement("#estimates"), estimatesPanel(latest, progress));
    },
  });

  function nextQuestion(): Question | undefined {
    const left = QUESTIONS.filter(({ id }) => !(id in marks));
    const withId = (wanted?: string): Question | undefined => left.find(({ id }) => id === wanted);
    return withId(progress.open) ?? (answered() > 0 ? withId(estimate?.next?.item) : undefined) ?? left[0];
  }

  function goOn(): void {
    const question = nextQuestion();
    progress.open = question?.id;
    save();
    if (question) {
      const place = `${answered() + 1} of ${QUESTIONS.length}`;
      showQuestion(stage, question, place, (answer) => withErrorShown(fault, () => submit(question, answer)));
    } else {
      const total = Object.values(marks).reduce((sum, mark) => sum + mark, 0);
      showCard(finishedCard(student, counted(total, "mark")), startAgain);
    }
    requireElement("h1").focus();
  }

  async function submit(question: Question, answer: Answer): Promise<void> {
    const marking = await markAnswer(student, question.id, answer);
    marks[question.id] = marking.mark;
    progress.open = undefined;
    await tracking.finishQuestion();
    showCard(markedCard(question, marking, estimate, nextQuestion()), goOn);
    requireElement("h1").focus();
  }

  const onDevice = requireElement<HTMLInputElement>("#on-device");
  onDevice.onchange = async () => {
    const wanted = onDevice.checked;
    onDevice.disabled = true;
    onDevice.checked = false;
    await withErrorShown(fault, async () => {
      await tracking.scoreOnDevice(wanted);
      onDevice.checked = wanted;
    });
    onDevice.disabled = false;
  };

  await tracking.refresh();
  if (progress.open || answered() > 0) goOn();
  else showCard(welcomeCard(), goOn);
}

function showCard(card: Html, onButton: () => void): void {
  render(stage, card);
  requireElement("button", stage).onclick = onButton;
}

function startAgain(): void {
  memory.write({});
  location.reload();
}

function logEvent({ item, action }: ActionEvent): void {
  const log = requireElement("#log");
  log.insertAdjacentHTML("afterbegin", String(html`<li><span>${item}</span> ${action}</li>`));
  log.children[LOG_LENGTH]?.remove();
}

await withErrorShown(fault, run);
