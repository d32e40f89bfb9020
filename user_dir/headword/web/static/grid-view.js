// The list of puzzles, and opening one.
import { drawBoard, focusBoard, listenToBoard, renderBoard, scrollToCursor } from "./board.js";
import { getCursor, stepEntry, toggleRebus } from "./cursor.js";
import { createElement, getElement } from "./dom.js";
import { postPuzzle, requestCheck, requestDownload, requestFill, requestHint, runner } from "./grid-actions.js";
import { getProgress, redoStep, undoStep, writeCells } from "./progress.js";
import { sendRequest } from "./requests.js";
import { navigate } from "./router.js";
import { setStatus, state, subscribe, updateState } from "./state.js";
import { computePuzzleId, loadFile, saveFile } from "./storage.js";

const MAX_FILE_BYTES = 2_000_000;

async function openPuzzle(name, bytes, signal) {
  const id = computePuzzleId(bytes);
  const opened = await (await postPuzzle("/open", bytes, {}, signal)).json();
  const directions = [...new Set(["Across", "Down", ...opened.entries.map(({ direction }) => direction)])];
  const entries = directions.flatMap((direction) =>
    opened.entries.map((entry, index) => ({ ...entry, index })).filter((entry) => entry.direction === direction),
  );
  const fileCells = Object.fromEntries(Object.entries(opened.letters).map(([cell, text]) => [cell, { text }]));
  const { hasFirstLetters, ...progress } = state.puzzles[id] ?? { name, cells: fileCells };
  // Format 1 stored only the first letter of a rebus, and not the setter's symbols.
  const isFromFile = ([cell, { text }]) => opened.given.includes(+cell) || progress.cells[cell]?.text === text[0];
  const cells = { ...progress.cells, ...(hasFirstLetters && Object.fromEntries(Object.entries(fileCells).filter(isFromFile))) };
  const cellCount = opened.width * opened.height - opened.blocks.length;
  signal.throwIfAborted();
  updateState({
    layout: { ...opened, entries, id, bytes },
    puzzles: { ...state.puzzles, [id]: { ...progress, cells, cellCount, title: opened.title, time: Date.now() } },
    isStorageFull: state.isStorageFull || !saveFile(id, bytes),
  });
  if (state.route.puzzle !== id) navigate({ puzzle: id });
}

function openFile(name, readBytes) {
  runner.cancel();
  runner.enqueue(`Opening ${name}…`, async (signal) => openPuzzle(name, new Uint8Array(await readBytes()), signal));
}

function openChosenFile(file) {
  if (!file) return;
  openFile(file.name, () => {
    if (file.size > MAX_FILE_BYTES) throw new Error("That file is too large for a crossword.");
    return file.arrayBuffer();
  });
}

function openStoredPuzzle(id) {
  openFile(state.puzzles[id]?.name ?? "the puzzle", () => {
    const bytes = loadFile(id);
    if (!bytes) throw new Error("This browser does not have that puzzle. Open its file again.");
    return bytes;
  });
}

function removePuzzle(id) {
  const { [id]: removed, ...puzzles } = state.puzzles;
  if (confirm(`Remove ${removed.name} and your letters in it?`)) updateState({ puzzles, layout: null });
}

function renderList(puzzles) {
  const rows = Object.entries(puzzles).sort(([, first], [, second]) => second.time - first.time);
  const createRow = ([id, { name, title, cells, cellCount }]) => {
    const filled = createElement("small", {}, `${Object.keys(cells).length}${cellCount ? ` of ${cellCount}` : ""} cells filled`);
    const open = createElement("button", { onclick: () => navigate({ puzzle: id }) }, createElement("b", {}, title || name), filled);
    const remove = createElement("button", { ariaLabel: `Remove ${title || name}`, onclick: () => removePuzzle(id) }, "Remove");
    return createElement("li", {}, open, remove);
  };
  getElement("puzzle-list").replaceChildren(...rows.map(createRow));
  getElement("my-puzzles").hidden = !rows.length;
}

function renderHeading({ title, author, details, bytes }, name) {
  getElement("title").replaceChildren(title || name, " ", createElement("small", {}, author));
  getElement("notes").textContent = [details.intro, details.notes].filter(Boolean).join(" ");
  getElement("kind").value = new TextDecoder().decode(bytes).includes("ACROSS&DOWN") ? "puz" : "ipuz";
}

const isOpen = ({ route, layout, puzzles }) => route?.view === "grid" && layout?.id === route.puzzle && layout.id in puzzles;

subscribe((current, previous) => {
  const { route, layout, puzzles } = current;
  const isShown = isOpen(current);
  getElement("library").hidden = isShown;
  getElement("toolbar").hidden = getElement("puzzle").hidden = !isShown;
  if (layout && layout !== previous.layout) {
    drawBoard(layout);
    renderHeading(layout, puzzles[layout.id].name);
  }
  if (isShown) {
    const { undo, redo } = getProgress(current);
    const isNewlyShown = !isOpen(previous) || layout !== previous.layout;
    renderBoard(current);
    [getElement("undo").disabled, getElement("redo").disabled] = [!undo.length, !redo.length];
    if (isNewlyShown) focusBoard();
    else if (document.hasFocus() && JSON.stringify(getCursor(current)) !== JSON.stringify(getCursor(previous))) scrollToCursor(current);
  } else if (route.view === "grid" && (puzzles !== previous.puzzles || route !== previous.route)) {
    renderList(puzzles);
  }
  if (route.puzzle === previous.route?.puzzle || route.puzzle === layout?.id) return;
  if (route.puzzle) openStoredPuzzle(route.puzzle);
  else setStatus("grid");
});

const actions = {
  choose: () => getElement("file").click(),
  sample: () => openFile("sample.xd", async () => (await sendRequest("static/sample.xd")).arrayBuffer()),
  list: () => navigate({ puzzle: "" }),
  hint: requestHint,
  fill: requestFill,
  check: ({ scope }) => requestCheck(scope),
  undo: undoStep,
  redo: redoStep,
  rebus: toggleRebus,
  clear: () => writeCells(Object.entries(getProgress().cells).flatMap(([cell, { bySolver }]) => (bySolver ? [[+cell, null]] : []))),
  save: requestDownload,
  step: ({ step }) => stepEntry(Number(step)),
};

getElement("grid-view").addEventListener("click", ({ target: { dataset } }) => {
  actions[dataset.action]?.(dataset);
  if (dataset.action === "rebus" || dataset.action === "step") focusBoard();
});
getElement("file").addEventListener("change", ({ target }) => {
  openChosenFile(target.files[0]);
  target.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type !== "drop") return;
    navigate({ view: "grid" });
    openChosenFile(event.dataTransfer.files[0]);
  });
}
listenToBoard(requestHint);
