// The page's one state. Views render it, and change it only through `updateState`.
import { loadPassage, loadPuzzles, migrateFormat1, savePassage, saveProgress, watchPuzzles } from "./storage.js";

migrateFormat1();

export let state = {
  route: null, // the view, the clue's query and the open puzzle's id: router.js keeps it in the address
  results: null, // of the clue's query
  puzzles: loadPuzzles(), // progress, by id
  layout: null, // the open puzzle's grid and clues
  passage: loadPassage() ?? { article: "", query: "", choices: "" },
  statuses: {}, // by view
  isStorageFull: false,
};
const listeners = [];

/** `listener` gets the new state and the previous one. */
export function subscribe(listener) {
  listeners.push(listener);
}

export function updateState(changes, { isStored = false } = {}) {
  const previous = state;
  state = { ...state, ...changes };
  if (!isStored && !saveChanges(previous)) state.isStorageFull = true;
  const current = state;
  for (const listener of listeners) listener(current, previous);
}

function saveChanges(previous) {
  const ids = new Set([...Object.keys(previous.puzzles), ...Object.keys(state.puzzles)]);
  const changed = [...ids].filter((id) => state.puzzles[id] !== previous.puzzles[id]);
  const outcomes = changed.map((id) => saveProgress(id, state.puzzles[id] ?? null));
  return outcomes.every(Boolean) && (state.passage === previous.passage || savePassage(state.passage));
}

export function setStatus(view, status = {}) {
  updateState({ statuses: { ...state.statuses, [view]: status } });
}

watchPuzzles(() => updateState({ puzzles: loadPuzzles() }, { isStored: true }));
