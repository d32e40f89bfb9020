import { createAnswerBar, createElement, getElement, setValue } from "./dom.js";
import { TaskRunner, fetchJson } from "./requests.js";
import { state, subscribe, updateState } from "./state.js";

const EXAMPLE = {
  article: `Roald Amundsen reached the South Pole on 14 December 1911, five weeks ahead of a rival party under Robert Scott.

Amundsen had sailed from Norway in a borrowed ship, the Fram, and told his crew where they were bound only at Madeira. He relied on dogs and skis. Scott put his trust in ponies and motor sledges, and both failed him.

The first news of the feat was sent from Hobart the next March. Scott and his four companions died on the way back.`,
  query: "___ trusted ponies and motor sledges",
  choices: "",
};
const FIELDS = Object.keys(EXAMPLE);
const runner = new TaskRunner("passage", 30);

// Beside its fields, a passage has `result` ({ article, answers, selected }), and `replaced`, which
// is the user's own passage while the example is shown.
const updatePassage = (changes) => updateState({ passage: { ...state.passage, ...changes } });

function renderMentions(article, { mentions }) {
  const characters = [...article]; // the server counts code points, and strings count UTF-16 units
  const maxAttention = mentions.reduce((best, { attention }) => Math.max(best, attention), 0);
  const [fragment, container] = [document.createDocumentFragment(), getElement("marked")];
  let [position, strongest] = [0, null];
  for (const { start, end, attention } of mentions) {
    const title = `${Math.round(100 * attention)}% of the attention`;
    const mark = createElement("mark", { title }, characters.slice(start, end).join(""));
    mark.style.setProperty("--share", `${15 + (85 * attention) / maxAttention}%`);
    fragment.append(characters.slice(position, start).join(""), mark);
    [position, strongest] = [end, attention === maxAttention ? mark : strongest];
  }
  container.replaceChildren(fragment, characters.slice(position).join(""));
  if (strongest) container.scrollTop = strongest.offsetTop - container.clientHeight / 3;
}

function renderResult(result, previous) {
  const list = getElement("fillings");
  const selectAnswer = (selected) => updatePassage({ result: { ...state.passage.result, selected } });
  if (result?.answers !== previous?.answers) {
    const bars = (result?.answers ?? []).map((answer, index) =>
      Object.assign(createAnswerBar("button", answer), { onclick: () => selectAnswer(index) }),
    );
    list.replaceChildren(...bars.map((bar) => createElement("li", {}, bar)));
  }
  list.querySelectorAll("button").forEach((bar, index) => bar.setAttribute("aria-pressed", index === result.selected));
  getElement("passage-empty").hidden = Boolean(result);
  getElement("marked").hidden = !result?.answers.length;
  if (result?.answers.length) renderMentions(result.article, result.answers[result.selected]);
}

/** An absent answer takes a row at its rank, unless the absent choices stand for it. */
function listAnswers({ answers, absent_probability: probability }) {
  const rows = answers.map((row) => (row.in_passage ? row : { ...row, answer: `${row.answer} (not in the passage)` }));
  if (answers.every((row) => row.in_passage) && probability > answers.at(-1).probability) {
    rows.push({ answer: "(not in the passage)", probability, mentions: [] });
  }
  return rows.sort((first, second) => second.probability - first.probability);
}

function submitPassage() {
  const { article, query, choices } = state.passage;
  const body = JSON.stringify({ document: article, query, choices });
  const scrollToResult = () => getElement("passage-result").scrollIntoView({ block: "nearest" });
  runner.cancel();
  updatePassage({ result: null });
  scrollToResult();
  runner.enqueue("Reading…", async (signal) => {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body, signal };
    updatePassage({ result: { article, answers: listAnswers(await fetchJson("api/cloze", {}, options)), selected: 0 } });
    scrollToResult();
  });
}

subscribe(({ passage, route }, previous) => {
  const isNewlyShown = route.view === "passage" && previous.route?.view !== "passage";
  if (passage === previous.passage && !isNewlyShown) return;
  for (const field of FIELDS) setValue(getElement(field), passage[field]);
  getElement("restore").hidden = !passage.replaced;
  if (isNewlyShown || passage.result !== previous.passage.result) renderResult(passage.result, isNewlyShown ? { answers: 0 } : previous.passage.result);
});

for (const field of FIELDS) getElement(field).addEventListener("input", ({ target }) => updatePassage({ [field]: target.value }));
getElement("passage-form").addEventListener("submit", (event) => {
  event.preventDefault();
  submitPassage();
});
getElement("example").addEventListener("click", () => {
  const { replaced, ...own } = state.passage;
  const hasOwnText = FIELDS.some((field) => own[field] && own[field] !== EXAMPLE[field]);
  updatePassage({ ...EXAMPLE, replaced: hasOwnText && !(replaced && own.article === EXAMPLE.article) ? own : replaced });
  submitPassage();
});
getElement("restore").addEventListener("click", () => {
  runner.cancel();
  updateState({ passage: state.passage.replaced, statuses: { ...state.statuses, passage: {} } });
});
