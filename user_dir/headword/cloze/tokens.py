"""Tokenize prose in the style of the CNN and Daily Mail questions."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from headword.core.text import normalize_text

BLANK, MARKER = "@placeholder", "@entity"
SENTENCE_ENDS = frozenset(".?!")
ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|rev|gen|col|lt|sgt|capt|maj|adm|sen|rep|gov|st|mt|jr|sr|inc|corp|co|ltd|vs"
    "|jan|feb|aug|sept|oct|nov|dec"
)

_LETTER = r"(?:[^\W_]|[\u00ad\u0300-\u036f])"  # with soft hyphens and combining accents
_APOSTROPHE = "['\u2019]"
_CLITIC = rf"{_APOSTROPHE}(?:s|re|ve|ll|d|m)\b"
_TOKEN = re.compile(
    rf"""(?-i:[a-z]{{2,}}+(?=\ ))                 # most tokens, tried first for speed
    | {MARKER}\d+ | {BLANK} | __+ | --+ | \.\.+
    | (?:[a-z]\.){{2,}} | (?:{ABBREVIATIONS})\. | (?-i:[A-Z]\.(?=\ [A-Z]))
    | \d+(?:[.,:]\d+)+
    | {_LETTER}+?(?=n{_APOSTROPHE}t\b) | n{_APOSTROPHE}t\b | {_CLITIC}
    | {_LETTER}+(?:(?:&|(?!{_CLITIC}){_APOSTROPHE}){_LETTER}+)*
    | [^\s\x00-\x1f\u200b-\u200f\ufeff]""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSERS = re.compile("[\"')\\]\u201d\u2019]*")
_HEADING_SHARE = 0.6  # of the next line's length; wrapped lines are about as long as each other
_MAX_CONTEXT_TOKENS = 200  # on each side of a word, in text with no full stops

Span = tuple[int, int]


def is_marker(word: str) -> bool:
    return word.startswith(MARKER)


@lru_cache(maxsize=2**17)
def normalize_word(token: str) -> str:
    if token.startswith("__"):
        return BLANK
    return normalize_text(token).replace(" ", "").replace("|", "/") or "?"


def tokenize(text: str) -> tuple[list[str], list[Span]]:
    """Return normalized words and their spans. A heading gets a full stop with an empty span."""
    words: list[str] = []
    spans: list[Span] = []
    start = 0
    for stop in _find_paragraph_ends(text):
        if words and SENTENCE_ENDS.isdisjoint(words[-2:]) and text[start:stop].strip():
            words.append(".")
            spans.append((spans[-1][1], spans[-1][1]))
        matches = list(_TOKEN.finditer(text, start, stop))
        words += [normalize_word(match[0]) for match in matches]
        spans += [match.span() for match in matches]
        start = stop
    return words, spans


def has_tokens(text: str) -> bool:
    return bool(_TOKEN.search(text))


def format_sentence(text: str, words: Sequence[str], spans: Sequence[Span], position: int) -> str:
    """Return the sentence that contains a word, with its closing quotes, on one line."""

    def skip_closers(index: int) -> int:
        closers = _CLOSERS.match(text, spans[index][1])
        return closers.end() if closers else spans[index][1]

    start, stop = position, position
    while (
        start and position - start < _MAX_CONTEXT_TOKENS and words[start - 1] not in SENTENCE_ENDS
    ):
        start -= 1
    while (
        stop < min(len(words) - 1, position + _MAX_CONTEXT_TOKENS)
        and words[stop] not in SENTENCE_ENDS
    ):
        stop += 1
    return " ".join(text[skip_closers(start - 1) if start else 0 : skip_closers(stop)].split())


def _find_paragraph_ends(text: str) -> Iterator[int]:
    position = 0
    for line, following in pairwise(text.splitlines(keepends=True)):
        position += len(line)
        is_heading = len(line) < _HEADING_SHARE * len(following) and following[0].isupper()
        if line.strip() and (is_heading or not following.strip()):
            yield position
    yield len(text)
