// The open puzzle's progress: its cells, its cursor, and the steps to undo and redo.
// A cell is { text, bySolver, isDoubtful, isWrong }. A step maps cells to their other content.
import { state, updateState } from "./state.js";

const MAX_UNDO_STEPS = 200;

export function getProgress({ puzzles, layout } = state) {
  return { cells: {}, undo: [], redo: [], ...puzzles[layout.id] };
}

export function updateProgress(changes) {
  const progress = { ...getProgress(), ...changes, time: Date.now() };
  updateState({ puzzles: { ...state.puzzles, [state.layout.id]: progress } });
}

/** Returns the new cells, and the step that reverses the change. */
function applyStep(step) {
  const { cells } = getProgress();
  const pairs = Object.entries({ ...cells, ...step }).filter(([, content]) => content);
  return [Object.fromEntries(pairs), Object.fromEntries(Object.keys(step).map((cell) => [cell, cells[cell] ?? null]))];
}

/** `pairs` are [cell, content], with null to empty a cell. They make one step. */
export function writeCells(pairs, changes = {}) {
  const { cells: before, undo } = getProgress();
  const isChange = ([cell, content]) =>
    !state.layout.given.includes(cell) && JSON.stringify(content) !== JSON.stringify(before[cell] ?? null);
  const step = Object.fromEntries(pairs.filter(isChange));
  const [cells, reversal] = applyStep(step);
  const edit = Object.keys(step).length && { cells, undo: [...undo, reversal].slice(-MAX_UNDO_STEPS), redo: [] };
  updateProgress({ ...edit, ...changes });
}

function moveStep(source, target) {
  const progress = getProgress();
  if (!progress[source].length) return;
  const [cells, reversal] = applyStep(progress[source].at(-1));
  updateProgress({ cells, [source]: progress[source].slice(0, -1), [target]: [...progress[target], reversal] });
}

export const undoStep = () => moveStep("undo", "redo");
export const redoStep = () => moveStep("redo", "undo");

/** The `letters` parameter of the API, for the cells that `includes` accepts. */
export function formatLetters(includes = () => true) {
  const { cells } = getProgress();
  const formatCell = (_, cell) => {
    const text = cells[cell] && includes(cells[cell]) ? cells[cell].text.replace(/[()]/g, "") : "";
    return text ? (text.length > 1 || state.layout.letters[cell]?.length > 1 ? `(${text})` : text) : ".";
  };
  return Array.from({ length: state.layout.width * state.layout.height }, formatCell).join("");
}
