"""Normalization of clues and answers."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from anyascii import anyascii

BLANK = "_"

_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")  # anyascii loops over characters in Python
_BLANKS = re.compile(r"__+")
_WORD = re.compile(r"[a-z0-9]+")
_KEY_WORD = re.compile(r"[a-z0-9]+|_")
_NOT_LETTERS = re.compile(r"[^a-z0-9]+")
_ANSWER_WORD = re.compile(r"[a-z0-9]+(?:['-][a-z0-9]+)*")
_ANSWER_BREAK = re.compile(r"[_/,]|--+")
_ANSWER_NOISE = re.compile(r"[^a-z0-9 '-]")
_CONTRACTION = re.compile(r" ?' ?(?=(?:s|t|d|m|re|ve|ll)\b)")


def normalize_text(text: str) -> str:
    """Convert to lower-case ASCII with single spaces."""
    if not (text.isascii() and text.isprintable()):
        text = _CONTROLS.sub(" ", _NON_ASCII.sub(lambda run: anyascii(run[0]), text))
    return " ".join(text.lower().split())


def normalize_clue(text: str) -> str:
    """Convert a clue to the form that models take as input."""
    return _BLANKS.sub(BLANK, normalize_text(text))


def split_clue_words(clue: str) -> list[str]:
    """Return the words and blanks of a normalized clue."""
    return _KEY_WORD.findall(clue.replace("'", ""))


def compute_clue_key(clue: str) -> str:
    """The key is equal for normalized clues that differ only in punctuation."""
    return " ".join(split_clue_words(clue)) or clue


def count_words(clue: str) -> int:
    """The count does not depend on whether a tokenizer has split off the punctuation."""
    return len(_WORD.findall(_CONTRACTION.sub("", clue)))


def format_display(answer: str) -> str:
    """`Ice  Cream!` becomes `ice cream`. Inner hyphens and apostrophes stay."""
    text = normalize_text(answer)
    if text.isalnum():
        return text
    return " ".join(_ANSWER_WORD.findall(_ANSWER_NOISE.sub("", _ANSWER_BREAK.sub(" ", text))))


def restore_capitals(display: str, written: str) -> str:
    """Copy the capitals of `O'HARE` onto `o'hare`."""
    capitals = iter([letter.isupper() for letter in anyascii(written) if letter.isalnum()])
    return "".join(c.upper() if c.isalnum() and next(capitals, False) else c for c in display)


def extract_letters(text: str) -> str:
    """The grid letters of ASCII text: `Ice cream` becomes `icecream`."""
    return text.lower() if text.isalnum() else _NOT_LETTERS.sub("", text.lower())


def mask_answer(clue: str, letters: str) -> str:
    """Replace each run of whole words that spells the answer with a blank."""
    if letters not in extract_letters(clue):
        return clue
    spelled = "[ '.-]?".join(letters)
    return re.sub(rf"(?<![a-z0-9])(?<![a-z0-9]'){spelled}(?![a-z0-9])", BLANK, clue)


def build_stemmer(suffixes: str) -> Callable[[str], str]:
    """Remove a suffix that matches the regular expression, if three letters remain."""
    return lru_cache(maxsize=2**18)(partial(re.compile(rf"(?<=...)(?:{suffixes})$").sub, ""))
