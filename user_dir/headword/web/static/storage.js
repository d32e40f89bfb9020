// What the browser keeps. Each puzzle has keys of its own, so tabs do not overwrite each other.

const FILE_PREFIX = "headword.file.";
const PROGRESS_PREFIX = "headword.progress.";
const PASSAGE_KEY = "headword.passage";
const FORMAT_1_KEY = "headword.puzzle";

function readItem(storageName, key) {
  try {
    return JSON.parse(globalThis[storageName].getItem(key));
  } catch {
    return null;
  }
}

/** Returns false if storage is full or turned off. A value of null removes the item. */
function writeItem(storageName, key, value) {
  try {
    if (value === null) globalThis[storageName].removeItem(key);
    else globalThis[storageName].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

const encodeBytes = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const decodeBytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** 64-bit FNV-1a. `crypto.subtle` is absent from a page that is served to another machine. */
export function computePuzzleId(bytes) {
  const mix = (hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return bytes.reduce(mix, 0xcbf29ce484222325n).toString(36);
}

export function loadFile(id) {
  const text = readItem("localStorage", FILE_PREFIX + id);
  return text && decodeBytes(text);
}

export const saveFile = (id, bytes) => writeItem("localStorage", FILE_PREFIX + id, encodeBytes(bytes));

/** A `progress` of null removes the puzzle. */
export function saveProgress(id, progress) {
  if (!progress) writeItem("localStorage", FILE_PREFIX + id, null);
  return writeItem("localStorage", PROGRESS_PREFIX + id, progress);
}

export function loadPuzzles() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PROGRESS_PREFIX));
    const pairs = keys.map((key) => [key.slice(PROGRESS_PREFIX.length), readItem("localStorage", key)]);
    return Object.fromEntries(pairs.filter(([, progress]) => progress));
  } catch {
    return {};
  }
}

/** Calls `listener` when another tab changes a puzzle. */
export function watchPuzzles(listener) {
  addEventListener("storage", ({ key }) => (key ?? PROGRESS_PREFIX).startsWith(PROGRESS_PREFIX) && listener());
}

/** A tab keeps its own passage, and a new tab starts from the latest. */
export const loadPassage = () => readItem("sessionStorage", PASSAGE_KEY) ?? readItem("localStorage", PASSAGE_KEY);

export function savePassage(passage) {
  writeItem("localStorage", PASSAGE_KEY, passage);
  return writeItem("sessionStorage", PASSAGE_KEY, passage);
}

/** Format 1 held one puzzle, as { name, bytes, letters }, with a character or a dot for each cell. */
export function migrateFormat1() {
  const stored = readItem("localStorage", FORMAT_1_KEY);
  if (!stored?.bytes) return;
  const bytes = decodeBytes(stored.bytes);
  const id = computePuzzleId(bytes);
  const pairs = [...stored.letters].map((text, cell) => [cell, { text }]).filter(([, { text }]) => text !== ".");
  const progress = { name: stored.name, cells: Object.fromEntries(pairs), hasFirstLetters: true };
  // Removing it first makes room for the copy.
  writeItem("localStorage", FORMAT_1_KEY, null);
  if (!(saveFile(id, bytes) && saveProgress(id, progress))) writeItem("localStorage", FORMAT_1_KEY, stored);
}
