// A query's pattern has two parts: `shape`, the text of the length field, and `letters`, with a ?
// for each empty box. The letters outlast any change of length.

export const MAX_LETTERS = 64;
const ENUMERATION = /^\d+(?:(?: ?[,-] ?| )\d+)*$/;
const CLUE_ENDING = /\(((?:(?!\d{3})[\d ,.-])+)(?: ?-?letters?)?\)\s*$/;
const PLAIN_PATTERN = /^[a-z0-9?._]+(?:[ ,-][a-z0-9?._]+)*$/i;

/** Returns the mark after each letter ("", " " or "-"), or null if `text` is not an enumeration. */
export function parseEnumeration(text) {
  const sizes = text.match(/\d+/g)?.map(Number);
  if (!ENUMERATION.test(text.trim()) || findLengthError(text)) return null;
  const gaps = text.trim().match(/\D+/g) ?? [];
  const getMark = (index) => (index === gaps.length ? "" : gaps[index].includes("-") ? "-" : " ");
  return sizes.flatMap((size, index) => [...Array(size - 1).fill(""), getMark(index)]);
}

export function findLengthError(text) {
  if (/^\s*(?:-\d+|\d+\.\d+)\s*$/.test(text)) return "A length is a whole number, such as 5, or 3,5 for two words.";
  if (!ENUMERATION.test(text.trim())) return null;
  const sizes = text.match(/\d+/g).map(Number);
  if (sizes.includes(0)) return "A word has at least one letter.";
  return sizes.reduce((sum, size) => sum + size) > MAX_LETTERS ? `An answer has at most ${MAX_LETTERS} letters.` : null;
}

export const getClueEnumeration = (clue) => clue.match(CLUE_ENDING)?.[1].trim() ?? "";

/** The marks of the boxes to show. The length field has priority over the clue. */
export const getBoxes = ({ clue, shape }) => parseEnumeration(shape.trim() || getClueEnumeration(clue)) ?? [];

/** `?a?e?s` and `xyl*` are patterns, and `Why?` is a clue. */
export const isPattern = (clue) => /^[\w?*@#/[\]^+,-]+$/.test(clue) && /\?.|\*|\/\//.test(clue);

export function parsePattern(text) {
  if (!PLAIN_PATTERN.test(text) || !/[a-z?._]/i.test(text) || findLengthError(text)) return { shape: text, letters: "" };
  const shape = text.replaceAll(" ", ",").replace(/[^,-]+/g, (word) => word.length);
  return { shape, letters: text.replace(/[ ,-]/g, "").replace(/[._]/g, "?").toLowerCase() };
}

export function formatPattern(query) {
  const cells = getBoxes(query).map((mark, index) => (query.letters[index] ?? "?") + mark);
  // A pattern of digits alone would be read as a length.
  const pattern = cells.join("").replace(/^\d(?=[\d -]*$)/, "[$&]");
  return /[a-z0-9]/.test(pattern) ? pattern : query.shape.trim();
}
