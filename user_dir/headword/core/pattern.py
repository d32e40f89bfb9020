"""Constraints on an answer's letters, length and word breaks, and their syntax."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from headword.core.alphabet import LETTERS
from headword.core.errors import HeadwordError, quote_text
from headword.core.limits import MAX_ANSWER_LETTERS, MAX_PATTERN_CHARACTERS
from headword.core.text import normalize_text

if TYPE_CHECKING:
    from headword.core.lexicon import Lexicon, LexiconIds

ANY_LETTER = frozenset(LETTERS)
_VOWELS = frozenset("aeiou")
_WILDCARDS = {
    **dict.fromkeys("?._", ANY_LETTER),
    "@": _VOWELS,
    "#": frozenset(filter(str.isalpha, LETTERS)) - _VOWELS,
}
_ENUMERATION = re.compile(
    r"(?P<parts>\d+(?:(?: ?[,-] ?| )\d+)*?)(?: ?-?letters?)?"
    r"(?:(?: ?[,;] ?| )(?P<words>\d+|two|three|four|five) (?:words?|wds?\.?))?"
)
_DECIMAL = re.compile(r"\d+(?:\.\d+|(?:\.\d+)?e\+\d\d)")
_NUMBER_NAMES = {"two": 2, "three": 3, "four": 4, "five": 5}
ELEMENT = re.compile(r"\[[^\]]*\]|.")


class WordFilter(Protocol):
    """A hashable condition on known words. A decoder cannot follow one, so it makes no guesses."""

    def accepts(self, lexicon: "Lexicon", entries: "LexiconIds") -> NDArray[np.bool_]: ...


@dataclass(frozen=True)
class Pattern:
    """The default admits every answer."""

    cells: tuple[frozenset[str], ...] = (ANY_LETTER,)
    stars: frozenset[int] = frozenset({1})  # any run of letters may come before these cells
    length: int | None = None
    breaks: tuple[tuple[int, str], ...] = ()  # (letters before the break, space or hyphen)
    words: int | None = None
    anagram: str | None = None
    min_length: int = 1
    max_length: int = MAX_ANSWER_LETTERS
    filters: tuple[WordFilter, ...] = ()

    def __post_init__(self) -> None:
        if max(len(self.cells), self.length or 0) > MAX_ANSWER_LETTERS:
            raise HeadwordError(f"answers have at most {MAX_ANSWER_LETTERS} letters")
        if self.length is not None and len(self.cells) > self.length:
            raise HeadwordError(f"the pattern has more letters than the length, {self.length}")
        if self.words is not None and not 1 <= self.words <= (self.length or 0):
            raise HeadwordError(f"{self.length} letters cannot make {self.words} words")
        if not self.length_range:
            raise HeadwordError(f"no length from {self.min_length} to {self.max_length} fits")

    @property
    def length_range(self) -> range:
        shortest = max(self.length or len(self.cells), self.min_length)
        return range(shortest, min(self.length or MAX_ANSWER_LETTERS, self.max_length) + 1)

    @property
    def break_mask(self) -> int:
        """Bit n is set where a word starts after n letters."""
        return sum(1 << position for position, _ in self.breaks)

    @property
    def names_letters(self) -> bool:
        return self.anagram is not None or any(cell != ANY_LETTER for cell in self.cells)

    def accepts_breaks(self, break_masks: NDArray[np.uint64]) -> NDArray[np.bool_]:
        """Test for exactly this pattern's word breaks or, if it has none, for its word count."""
        if self.breaks:
            return np.equal(break_masks, self.break_mask)
        return np.equal(np.bitwise_count(break_masks) + 1, self.words or 0)

    def insert_breaks(self, letters: str, break_mask: int = 0) -> str:
        """Insert this pattern's word breaks into the letters or, if it has none, those of the
        mask."""
        gaps = dict(self.breaks) or {
            position: " " for position in range(len(letters)) if break_mask >> position & 1
        }
        return "".join(gaps.get(position, "") + letter for position, letter in enumerate(letters))

    def with_filter(self, word_filter: WordFilter) -> "Pattern":
        return replace(self, filters=(*self.filters, word_filter))

    def with_enumeration(self, other: "Pattern") -> "Pattern":
        """Return a copy with the length and word breaks of `other`."""
        if self.length not in (None, other.length):
            raise HeadwordError(
                f"the pattern has {self.length} letters, but the enumeration says {other.length}"
            )
        breaks, words = other.breaks or self.breaks, other.words or self.words
        if (self.breaks and other.breaks and self.break_mask != other.break_mask) or (
            breaks and words and words != len(breaks) + 1
        ):
            raise HeadwordError("the pattern and the enumeration break the words differently")
        return replace(self, length=other.length, breaks=breaks, words=words)


def parse_enumeration(text: str) -> Pattern | None:
    """Parse `3,5`, `4-2` or `7, 2 words`. Return None for any other normalized text."""
    if decimal := _DECIMAL.fullmatch(text := text.strip()):  # as pandas writes it
        if not float(decimal[0]).is_integer():
            raise HeadwordError("a length is a whole number")
        text = f"{float(decimal[0]):.0f}"
    if not (found := _ENUMERATION.fullmatch(text)):
        return None
    sizes = [int(size) for size in re.findall(r"\d+", found["parts"])]
    if 0 in sizes:
        raise HeadwordError("a word has at least one letter")
    separators = ["-" if "-" in gap else " " for gap in re.findall(r"\D+", found["parts"])]
    words = int(_NUMBER_NAMES.get(found["words"], found["words"])) if found["words"] else None
    breaks = tuple(zip(accumulate(sizes), separators, strict=False))
    return Pattern(length=sum(sizes), breaks=breaks, words=words)


@lru_cache(maxsize=4096)
def parse_pattern(text: str) -> Pattern:
    if len(text) > MAX_PATTERN_CHARACTERS:
        raise HeadwordError(f"patterns have at most {MAX_PATTERN_CHARACTERS:,} characters")
    folded = normalize_text(text)
    try:
        if bracketed := re.fullmatch(r"([^(]*)\((.*)\)", folded):
            if not (enumeration := parse_enumeration(bracketed[2])):
                raise HeadwordError("the brackets hold no enumeration")
            return parse_letters(bracketed[1].strip()).with_enumeration(enumeration)
        return parse_enumeration(folded) or parse_letters(folded)
    except HeadwordError as error:
        raise HeadwordError(f"impossible pattern {quote_text(text)}: {error}") from None


def parse_letters(text: str) -> Pattern:
    cells: list[frozenset[str]] = []
    stars: set[int] = set()
    breaks: dict[int, str] = {}
    for element in ELEMENT.findall(text):
        if element == "*":
            stars.add(len(cells))
        elif element in " ,-":
            if not cells and not stars:
                raise HeadwordError(f"it starts with {quote_text(element)}")
            breaks[len(cells)] = "-" if element == "-" else " "
        elif element != "'":
            cells.append(parse_cell(element))
    if not cells:
        return Pattern()
    if stars:
        return Pattern(tuple(cells), frozenset(stars))
    breaks.pop(len(cells), None)
    if len(breaks) == len(cells) - 1 > 1:
        breaks.clear()  # `c _ _ _ e` is one word, spaced for legibility
    return Pattern(tuple(cells), frozenset(), len(cells), tuple(breaks.items()))


def parse_cell(element: str) -> frozenset[str]:
    if element in _WILDCARDS:
        return _WILDCARDS[element]
    if element in ANY_LETTER:
        return frozenset(element)
    if element == "[":
        raise HeadwordError("a [ is never closed")
    group = re.fullmatch(r"\[([\^!]?)((?:[a-z0-9](?:-[a-z0-9])?)+)\]", element)
    if not group:
        raise HeadwordError(
            f"{quote_text(element)} is not a letter, ? . _ * @ # or a set like [a-e]"
        )
    chosen: set[str] = set()
    for first, last in re.findall(r"(.)(?:-(.))?", group[2]):
        if last and last < first:
            raise HeadwordError(f"the range {first}-{last} runs backwards")
        chosen.update(letter for letter in LETTERS if first <= letter <= (last or first))
    cell = ANY_LETTER - chosen if group[1] else frozenset(chosen)
    if not cell:
        raise HeadwordError(f"no letter fits {quote_text(element)}")
    return cell
