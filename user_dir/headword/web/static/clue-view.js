import { createAnswerBar, createElement, formatCount, formatPercent, getElement, normalizeLetters, setValue } from "./dom.js";
import { findLengthError, formatPattern, getBoxes, getClueEnumeration, isPattern, parsePattern } from "./patterns.js";
import { TaskRunner, fetchJson } from "./requests.js";
import { editQuery, navigate } from "./router.js";
import { setStatus, state, subscribe, updateState } from "./state.js";

const DEBOUNCE_MS = 120;
const CLUE_PAGE_SIZE = 12;
const PATTERN_PAGE_SIZE = 50;
const LABELS = { noun: "n.", verb: "v.", adjective: "adj.", adverb: "adv." };
const runner = new TaskRunner("clue", 20);
const boxes = getElement("boxes");
let debounceTimer;

function buildParameters(route) {
  const [clue, pattern] = [route.clue.trim(), formatPattern(route)];
  if (!isPattern(clue)) return { clue, pattern, pos: route.pos };
  return { clue: "", pattern: route.shape.trim() ? `${clue} (${route.shape})` : clue, pos: route.pos };
}

function search(route) {
  const parameters = buildParameters(route);
  const error = findLengthError(route.shape) ?? findLengthError(getClueEnumeration(route.clue));
  runner.cancel();
  clearTimeout(debounceTimer);
  if (error || !(parameters.clue || parameters.pattern)) {
    updateState({ results: null });
    setStatus("clue", error ? { text: error, kind: "error" } : {});
  } else {
    debounceTimer = setTimeout(() => runner.enqueue("Thinking…", (signal) => loadPage(parameters, 0, signal)), DEBOUNCE_MS);
  }
}

async function loadPage(parameters, offset, signal) {
  const count = parameters.clue ? CLUE_PAGE_SIZE : PATTERN_PAGE_SIZE;
  let results = offset ? state.results : null;
  try {
    const page = await fetchJson("api/solve", { ...parameters, n: count, offset, meanings: true }, { signal });
    if (/\(anag(ram)?\.?\)/i.test(parameters.clue) && !page.anagram) {
      throw new Error(`No words before “(anag)” add up to ${formatCount(page.length ?? 0, "letter")}.`);
    }
    const answers = [...(offset ? results.answers : []), ...page.answers];
    results = { ...page, answers, parameters, hasMore: page.answers.length === count };
    return describeResults(results);
  } finally {
    // The answers to an earlier query must not stay under an error.
    if (JSON.stringify(parameters) === JSON.stringify(buildParameters(state.route))) updateState({ results });
  }
}

function describeResults({ answers, match_count, withheld_count, withheld_probability }) {
  const withheld = withheld_count && `Withheld as slurs: ${withheld_count} (${formatPercent(withheld_probability)}).`;
  const total = match_count ? `${formatCount(match_count, "match", "matches")}.` : !answers.length && !withheld && "No answer fits.";
  return [total, withheld].filter(Boolean).join(" ");
}

function loadMore() {
  const { results } = state;
  if (!results?.hasMore) return;
  runner.enqueue("Loading more…", (signal) =>
    state.results === results ? loadPage(results.parameters, results.answers.length, signal) : describeResults(state.results ?? results),
  );
}

function renderForm(route) {
  const marks = getBoxes(route);
  setValue(getElement("clue"), route.clue);
  setValue(getElement("length"), route.shape);
  setValue(getElement("pos"), route.pos);
  getElement("length").placeholder = getClueEnumeration(route.clue) || "any";
  getElement("clear-letters").hidden = !route.shape && !/[^?]/.test(route.letters);
  while (boxes.children.length > marks.length) boxes.lastChild.remove();
  marks.forEach((mark, index) => {
    const box = boxes.children[index] ?? boxes.appendChild(createBox(index));
    box.dataset.mark = mark;
    setValue(box.firstChild, (route.letters[index] ?? "").replace("?", ""));
  });
}

function createBox(index) {
  const input = createElement("input", {
    ariaLabel: `Letter ${index + 1}`,
    autocapitalize: "characters",
    spellcheck: false,
    onfocus: () => input.select(),
    oninput: (event) => typeLetters(index, event.inputType?.startsWith("delete") ? "" : (event.data ?? input.value)),
    onpaste: (event) => {
      event.preventDefault();
      pasteLetters(index, event.clipboardData.getData("text").trim());
    },
    onkeydown: (event) => handleBoxKey(index, event),
  });
  return createElement("span", {}, input);
}

const focusBox = (index) => boxes.children[index]?.firstChild.focus();

/** A wildcard or a space leaves its box empty. */
function typeLetters(index, text) {
  const typed = [...text].map((character) => normalizeLetters(character).toLowerCase() || "?").join("");
  const letters = state.route.letters.padEnd(index, "?");
  editQuery({ letters: letters.slice(0, index) + (typed || "?") + letters.slice(index + (typed.length || 1)) });
  if (typed) focusBox(Math.min(index + typed.length, boxes.children.length - 1));
}

/** A whole pattern replaces the boxes, and a shorter text fills them from the cursor. */
function pasteLetters(index, text) {
  if (/^\w*$/.test(text) && index + text.length <= boxes.children.length) typeLetters(index, text);
  else editQuery(parsePattern(text));
}

function handleBoxKey(index, event) {
  const { key, target } = event;
  if (key === "Backspace" && !target.value && index) typeLetters(index - 1, "");
  else if (key !== "ArrowLeft" && key !== "ArrowRight") return;
  event.preventDefault();
  focusBox(index + (key === "ArrowRight" ? 1 : -1));
}

function createAnswerRow(found) {
  const { meaning } = found;
  const isModelWritten = meaning?.source.includes("model-written");
  const label = createElement("i", {}, [LABELS[meaning?.part_of_speech], meaning?.base_form && `(${meaning.base_form})`].filter(Boolean).join(" "));
  const definition = meaning && createElement("span", { className: "meaning" }, label, ` ${meaning.definition}${isModelWritten ? " *" : ""}`);
  return createElement("li", {}, createAnswerBar("div", found, found.guess && createElement("i", {}, "a guess"), definition));
}

function renderResults(results) {
  const answers = results?.answers ?? [];
  getElement("answers").replaceChildren(...answers.map(createAnswerRow));
  getElement("answers").classList.toggle("ranked", Boolean(results?.parameters.clue));
  getElement("more").hidden = !results?.hasMore;
  getElement("guess-note").hidden = !answers.some(({ guess }) => guess);
  getElement("credit").hidden = !answers.some(({ meaning }) => meaning);
  // Observing anew reports the button again if it is still in view.
  scrollObserver.disconnect();
  if (results && !results.parameters.clue) scrollObserver.observe(getElement("more"));
}

const scrollObserver = new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && loadMore(), { rootMargin: "300px" });

subscribe(({ route, results }, previous) => {
  if (results !== previous.results) renderResults(results);
  if (route === previous.route) return;
  renderForm(route);
  getElement("clue-empty").hidden = Boolean(route.clue || route.shape);
  if (route.view === "clue" && previous.route?.view !== "clue") getElement("clue").focus();
  const getKey = (query) => query && JSON.stringify(buildParameters(query));
  if (getKey(route) !== getKey(previous.route)) search(route);
});

getElement("clue").addEventListener("input", ({ target: { value: clue } }) => {
  const enumeration = getClueEnumeration(clue);
  const isNewLength = enumeration && enumeration !== getClueEnumeration(state.route.clue);
  editQuery(isNewLength ? { clue, shape: "" } : { clue });
});
getElement("length").addEventListener("input", ({ target: { value }, inputType }) =>
  editQuery(inputType === "insertFromPaste" ? { shape: value, ...(/\D/.test(value) && parsePattern(value.trim())) } : { shape: value }),
);
getElement("pos").addEventListener("change", ({ target }) => navigate({ pos: target.value }));
getElement("clear-letters").addEventListener("click", () => {
  navigate({ shape: "", letters: "" });
  getElement("clue").focus();
});
getElement("more").addEventListener("click", loadMore);
getElement("clue-form").addEventListener("submit", (event) => event.preventDefault());
