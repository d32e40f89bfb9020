// Moving and typing in the grid. The cursor is { cell, entry }, where `entry` is an index.
import { normalizeLetters } from "./dom.js";
import { getProgress, updateProgress, writeCells } from "./progress.js";
import { state } from "./state.js";

const MAX_REBUS_LETTERS = 8;

export function getCursor(current = state) {
  return getProgress(current).cursor ?? { cell: current.layout.entries[0].cells[0], entry: 0 };
}

export const getEntry = () => state.layout.entries[getCursor().entry];

export function findEntries(cell, { entries } = state.layout) {
  return entries.flatMap(({ cells }, index) => (cells.includes(cell) ? [index] : []));
}

/** The entry stays if it has the cell, or else becomes one in that direction. */
export function moveToCell(cell, direction = getEntry().direction) {
  const indices = findEntries(cell);
  const parallel = indices.filter((index) => state.layout.entries[index].direction === direction);
  const { entry: current } = getCursor();
  updateProgress({ cursor: { cell, entry: parallel.includes(current) ? current : (parallel[0] ?? indices[0] ?? current) } });
}

export function moveToEntry(entry) {
  const { cells } = state.layout.entries[entry];
  updateProgress({ cursor: { cell: cells.find((cell) => !getProgress().cells[cell]) ?? cells[0], entry } });
}

export function stepEntry(step) {
  const count = state.layout.entries.length;
  moveToEntry((getCursor().entry + step + count) % count);
}

export function switchDirection() {
  const { cell, entry } = getCursor();
  const indices = findEntries(cell);
  updateProgress({ cursor: { cell, entry: indices[(indices.indexOf(entry) + 1) % indices.length] ?? entry } });
}

/** Moves to the next open cell that way, across any blocks. */
export function stepCell(columnStep, rowStep) {
  const { width, height, blocks } = state.layout;
  const { cell } = getCursor();
  let [column, row] = [(cell % width) + columnStep, Math.floor(cell / width) + rowStep];
  for (; column >= 0 && column < width && row >= 0 && row < height; column += columnStep, row += rowStep) {
    if (!blocks.includes(row * width + column)) return moveToCell(row * width + column, columnStep ? "Across" : "Down");
  }
}

function getNeighbour(step) {
  const [{ cell, entry }, { cells }] = [getCursor(), getEntry()];
  return { cell: (cells.includes(cell) ? cells[cells.indexOf(cell) + step] : cell) ?? cell, entry };
}

/** While the cursor is in rebus mode, letters collect in its cell. */
export function toggleRebus() {
  const cursor = getCursor();
  updateProgress({ cursor: cursor.isRebus ? getNeighbour(1) : { ...cursor, isRebus: true } });
}

export function typeLetter(character) {
  const { cell, isRebus } = getCursor();
  const letter = normalizeLetters(character);
  if (!letter) return;
  const earlier = isRebus ? (getProgress().cells[cell]?.text ?? "") : "";
  writeCells([[cell, { text: (earlier + letter).slice(0, MAX_REBUS_LETTERS) }]], isRebus ? {} : { cursor: getNeighbour(1) });
}

export function deleteLetter(isBackspace) {
  const cursor = getCursor();
  const text = getProgress().cells[cursor.cell]?.text ?? "";
  const target = isBackspace && !text ? getNeighbour(-1) : cursor;
  const remainder = cursor.isRebus && text.slice(0, -1);
  writeCells([[target.cell, remainder ? { text: remainder } : null]], { cursor: target });
}
