// Draws the open puzzle, and turns keys and taps into moves. One hidden input takes all typing,
// since a phone's keyboard reports text and not keys.
import { deleteLetter, findEntries, getCursor, moveToCell, moveToEntry, stepCell, stepEntry, switchDirection, toggleRebus, typeLetter } from "./cursor.js";
import { createElement, getElement } from "./dom.js";
import { getProgress, redoStep, undoStep } from "./progress.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SENTINEL = "_"; // in the input, so that a phone's Backspace has something to delete
const input = getElement("cell-input");
let cellElements = [];
let clueButtons = [];

export const focusBoard = () => input.focus({ preventScroll: true });

export function drawBoard({ width, height, blocks, voids, bars, circles, colors, entries }) {
  cellElements = Array.from({ length: width * height }, (_, cell) =>
    createElement("div", { className: "cell", onclick: () => blocks.includes(cell) || selectCell(cell) }, createElement("span")),
  );
  for (const [name, cells] of Object.entries({ block: blocks, void: voids, circle: circles, shaded: Object.keys(colors) })) {
    for (const cell of cells) cellElements[cell].classList.add(name);
  }
  for (const [cell, direction] of bars) cellElements[cell].classList.add(`bar-${direction.toLowerCase()}`);
  for (const entry of entries) cellElements[entry.cells[0]].dataset.number ??= entry.number;
  getElement("cells").style.setProperty("--columns", width);
  getElement("cells").replaceChildren(...cellElements);

  clueButtons = entries.map(({ number, clue }, index) =>
    createElement("button", { tabIndex: -1, onclick: () => selectEntry(index) }, createElement("b", {}, number), clue),
  );
  const groups = Map.groupBy(clueButtons, (_, index) => entries[index].direction);
  const createList = (buttons) => createElement("ol", {}, ...buttons.map((button) => createElement("li", {}, button)));
  getElement("clues").replaceChildren(
    ...[...groups].map(([name, buttons]) => createElement("div", {}, createElement("h3", {}, name), createList(buttons))),
  );
}

function selectCell(cell) {
  if (cell === getCursor().cell && document.activeElement === input) switchDirection();
  else moveToCell(cell);
  focusBoard();
}

function selectEntry(index) {
  moveToEntry(index);
  focusBoard();
}

export function renderBoard(state) {
  const [{ cells }, cursor, { entries, width }] = [getProgress(state), getCursor(state), state.layout];
  const entry = entries[cursor.entry];
  cellElements.forEach((element, cell) => {
    const { text = "", bySolver = false, isDoubtful = false, isWrong = false } = cells[cell] ?? {};
    const flags = { solver: bySolver, doubtful: isDoubtful, wrong: isWrong, cursor: cell === cursor.cell, "in-entry": entry.cells.includes(cell) };
    for (const [name, isOn] of Object.entries(flags)) element.classList.toggle(name, isOn);
    element.firstChild.textContent = text;
    element.style.setProperty("--letters", text.length);
  });
  const crossing = findEntries(cursor.cell, state.layout);
  clueButtons.forEach((button, index) => {
    button.setAttribute("aria-current", index === cursor.entry);
    button.classList.toggle("crossing", crossing.includes(index));
    button.classList.toggle("filled", entries[index].cells.every((cell) => cells[cell]));
  });
  getElement("current-clue").replaceChildren(createElement("b", {}, `${entry.number} ${entry.direction}`), entry.clue);
  getElement("rebus").setAttribute("aria-pressed", Boolean(cursor.isRebus));
  const content = cells[cursor.cell];
  const description = [content?.text ?? "empty", content?.isWrong && "wrong", content?.isDoubtful && "doubtful"].filter(Boolean);
  input.ariaLabel = `Row ${Math.floor(cursor.cell / width) + 1}, column ${(cursor.cell % width) + 1}: ${description.join(", ")}`;
  const { offsetTop, offsetLeft } = cellElements[cursor.cell];
  Object.assign(input.style, { top: `${offsetTop}px`, left: `${offsetLeft}px` });
}

/** Scrolls the cursor's entry clear of the clue bar, and its clues into their lists. */
export function scrollToCursor(state) {
  const cursor = getCursor(state);
  const { cells } = state.layout.entries[cursor.entry];
  for (const index of findEntries(cursor.cell, state.layout)) {
    const item = clueButtons[index].parentNode;
    item.parentNode.scrollTop = item.offsetTop - item.parentNode.clientHeight / 3;
  }
  getElement("cells").style.setProperty("--bar-height", `${getElement("current").offsetHeight + 6}px`);
  for (const cell of [cells.at(-1), cells[0], cursor.cell]) cellElements[cell].scrollIntoView({ block: "nearest" });
}

function selectKeyAction({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey) return { z: shiftKey ? redoStep : undoStep, y: redoStep }[key.toLowerCase()];
  if (altKey) return undefined;
  if (key in ARROWS) return () => stepCell(...ARROWS[key]);
  if (key === "Insert" || (getCursor().isRebus && (key === "Enter" || key === "Escape"))) return toggleRebus;
  if (key === "Tab" || key === "Enter") return () => stepEntry(shiftKey ? -1 : 1);
  if (key === "Backspace" || key === "Delete") return () => deleteLetter(key === "Backspace");
  return key === "Escape" ? () => getElement("hint").focus() : undefined;
}

export function listenToBoard(requestHint) {
  const resetInput = () => {
    input.value = SENTINEL;
    input.setSelectionRange(1, 1);
  };
  input.addEventListener("focus", resetInput);
  input.addEventListener("input", () => {
    const { value } = input;
    resetInput();
    if (!value) deleteLetter(true);
    for (const character of value.replace(SENTINEL, "")) {
      if (character === "?") requestHint();
      else if (character === " ") switchDirection();
      else typeLetter(character);
    }
  });
  addEventListener("keydown", (event) => {
    if (!getElement("puzzle").checkVisibility()) return;
    // A letter or a shortcut goes to the grid from anywhere but another field.
    const isTyping = /^[\w?]$/.test(event.key) && !event.target.matches("select");
    if (isTyping && !event.altKey && (!(event.ctrlKey || event.metaKey) || selectKeyAction(event))) focusBoard();
    const action = document.activeElement === input && selectKeyAction(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  // A press on the board or its buttons leaves the focus, and a phone's keyboard, where they are.
  for (const id of ["puzzle", "actions"]) {
    getElement(id).addEventListener("mousedown", (event) => event.target.closest("button, .cell") && event.preventDefault());
  }
}
