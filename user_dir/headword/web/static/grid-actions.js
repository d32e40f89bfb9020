// What the grid's buttons ask of the server. Requests run in turn, so none drops another.
import { getCursor, getEntry } from "./cursor.js";
import { createElement, formatCount, formatPercent, getElement } from "./dom.js";
import { formatLetters, getProgress, writeCells } from "./progress.js";
import { TaskRunner, sendRequest } from "./requests.js";
import { state } from "./state.js";

const DOUBTFUL_BELOW = 0.9;
export const runner = new TaskRunner("grid", 90);

export const postPuzzle = (path, body, parameters, signal) =>
  sendRequest(`api/grid${path}`, parameters, { method: "POST", body, signal });

/** Sends the user's own letters. `cells` is a copy, to tell what was typed since. */
async function querySolver(path, parameters, signal) {
  const { cells } = getProgress();
  const letters = formatLetters(({ bySolver }) => !bySolver);
  const reply = await (await postPuzzle(path, state.layout.bytes, { letters, ...parameters }, signal)).json();
  signal.throwIfAborted();
  return { ...reply, sentCells: cells };
}

const toCell = ([row, column]) => row * state.layout.width + column;

/** The solver's letters never replace the user's, and only mark those that it was shown. */
function applyReply({ sentCells }, letters, wrongCells) {
  const { cells } = getProgress();
  const isFree = ([cell]) => (cells[cell] ? cells[cell].bySolver : !sentCells[cell] || sentCells[cell].bySolver);
  const marks = wrongCells.filter((cell) => cells[cell] && cells[cell].text === sentCells[cell]?.text);
  writeCells([...letters.filter(isFree), ...marks.map((cell) => [cell, { ...cells[cell], isWrong: true }])]);
}

export function requestHint() {
  const { number, direction, cells, index } = getEntry();
  runner.enqueue(`Working out ${number} ${direction}…`, async (signal) => {
    const hint = await querySolver("/hint", { index }, signal);
    const isDoubtful = hint.probability < DOUBTFUL_BELOW;
    const letters = cells.map((cell, position) => [cell, { text: hint.letters[position], bySolver: true, isDoubtful }]);
    applyReply(hint, letters, hint.differences.map((position) => cells[position - 1]));
    const differences = hint.differences.length ? ` Your letters differ at ${hint.differences.join(", ")}.` : "";
    return `${number} ${direction} is ${hint.answer}, with probability ${formatPercent(hint.probability)}.${differences}`;
  });
}

export function requestFill() {
  runner.enqueue("Filling the grid…", async (signal) => {
    const fill = await querySolver("", {}, signal);
    const [doubtful, conflicts] = [fill.doubtful.map(toCell), fill.conflicts.map(toCell)];
    const texts = [...fill.grid.join("")];
    for (const rebus of fill.rebuses) texts[toCell(rebus)] = rebus[2];
    const letters = texts.map((text, cell) => [cell, { text, bySolver: true, isDoubtful: doubtful.includes(cell) }]);
    applyReply(fill, letters.filter(([cell]) => !state.layout.blocks.includes(cell)), conflicts);
    const disputed = conflicts.length ? ` The solver disagrees with ${conflicts.length} of your letters.` : "";
    return `Filled, with ${formatCount(doubtful.length, "doubtful cell")}.${disputed}`;
  });
}

export function requestCheck(scope) {
  const cells = { letter: [getCursor().cell], entry: getEntry().cells, grid: [] }[scope].join(",");
  runner.enqueue(`Checking the ${scope}…`, async (signal) => {
    // Against the file's solution, the solver's letters can be checked too.
    const letters = formatLetters(({ bySolver }) => !bySolver || state.layout.has_solution);
    const check = await querySolver("/verify", { cells, letters }, signal);
    applyReply(check, [], check.wrong.map(toCell));
    if (!check.checked_count) return "There is no letter of yours to check there.";
    const reference = check.against === "solution" ? "the puzzle’s solution" : "the solver, as the puzzle has no open solution";
    const unsure = check.unsure.length ? ` It is unsure of ${check.unsure.length}.` : "";
    return `${check.wrong.length || "None"} of ${formatCount(check.checked_count, "letter")} wrong, by ${reference}.${unsure}`;
  });
}

export function requestDownload() {
  const kind = getElement("kind").value;
  runner.enqueue("Saving…", async (signal) => {
    const { cells, name } = getProgress();
    const guesses = Object.keys(cells).filter((cell) => cells[cell].bySolver).join(",");
    const response = await postPuzzle("/save", state.layout.bytes, { kind, letters: formatLetters(), guesses }, signal);
    const download = `${name.replace(/\.[^.]*$/, "")}-filled.${kind}`;
    const link = createElement("a", { href: URL.createObjectURL(await response.blob()), download });
    link.click();
    URL.revokeObjectURL(link.href);
    return `Saved ${download}.`;
  });
}
