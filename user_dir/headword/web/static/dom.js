// Helpers for the three views. Text only ever enters the page as text nodes.

export const getElement = (id) => document.getElementById(id);

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/** Assigning an equal value would move the caret. */
export function setValue(input, value) {
  if (input.value !== value) input.value = value;
}

export function formatPercent(probability) {
  if (probability > 0.9995) return ">99.9%";
  return probability < 0.0005 ? "<0.1%" : `${(100 * probability).toFixed(1)}%`;
}

export const formatCount = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

export function createAnswerBar(tag, { answer, probability }, ...details) {
  const share = createElement("span", { className: "share" }, formatPercent(probability));
  const bar = createElement(tag, {}, createElement("b", {}, answer), ...details, share);
  bar.style.setProperty("--share", `${100 * probability}%`);
  return bar;
}

/** `status` is { text, kind, retry }, where `kind` is "busy", "error" or absent. */
export function renderStatus(element, { text = "", kind = "", retry } = {}) {
  element.className = `status ${kind}`;
  element.replaceChildren(text);
  if (retry) element.append(" ", createElement("button", { type: "button", onclick: retry }, "Try again"));
}

/** Upper-case letters and digits, without accents. */
export const normalizeLetters = (text) => text.normalize("NFD").toUpperCase().replace(/[^A-Z0-9]/g, "");
