"""OneLook's spelling patterns, as Datamuse's `sp` takes them. They match display forms."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from headword.core.errors import HeadwordError, quote_text
from headword.core.lexicon import Lexicon, LexiconIds
from headword.core.limits import MAX_ANSWER_LETTERS, MAX_PATTERN_CHARACTERS
from headword.core.pattern import (
    ANY_LETTER,
    ELEMENT,
    Pattern,
    parse_cell,
    parse_enumeration,
    parse_letters,
)
from headword.core.text import extract_letters, normalize_text

_MAX_PART_COUNT = 8
_BREAK = "[ -]"
_LETTER_RULE = re.compile(r"(?P<rest>.*[?._*@#\]/].*)(?P<sign>[-+])(?P<letters>[a-z0-9]+)")
_WHOLE_WORD = re.compile(r"\*\*([^*]+)\*\*")


@dataclass(frozen=True)
class RegexFilter:
    regex: str

    def accepts(self, lexicon: Lexicon, entries: LexiconIds) -> NDArray[np.bool_]:
        match, displays = re.compile(self.regex).fullmatch, lexicon.displays
        texts = (displays[entry].replace("'", "") for entry in entries.tolist())
        return np.fromiter(map(bool, map(match, texts)), bool, len(entries))


@dataclass(frozen=True)
class AnagramFilter:
    """The letters match `before`, then `size` letters that include `required`, then `after`."""

    before: str
    required: str
    size: int
    after: str

    def accepts(self, lexicon: Lexicon, entries: LexiconIds) -> NDArray[np.bool_]:
        before, after, required = (
            re.compile(self.before),
            re.compile(self.after),
            Counter(self.required),
        )

        def is_match(letters: str) -> bool:
            return any(
                before.fullmatch(letters, 0, start)
                and after.fullmatch(letters, start + self.size)
                and all(
                    letters.count(c, start, start + self.size) >= n for c, n in required.items()
                )
                for start in range(len(letters) - self.size + 1)
            )

        texts = (extract_letters(lexicon.displays[entry]) for entry in entries.tolist())
        return np.fromiter(map(is_match, texts), bool, len(entries))


def is_spelling_pattern(text: str) -> bool:
    """These forms have no meaning in a crossword pattern, so `--pattern` takes them too."""
    letters = text.partition("(")[0].strip()
    return "//" in letters or "+" in letters or bool("*" in letters and re.search("[ ,]", letters))


@lru_cache(maxsize=1024)
def parse_spelling(text: str) -> Pattern:
    """Comma-separated parts must all match. An enumeration in brackets may follow them."""
    if len(text) > MAX_PATTERN_CHARACTERS:
        raise HeadwordError(f"patterns have at most {MAX_PATTERN_CHARACTERS:,} characters")
    folded, enumeration = normalize_text(text).replace("'", ""), None
    try:
        if bracketed := re.fullmatch(r"([^(]*)\((.*)\)", folded):
            folded, enumeration = bracketed[1], parse_enumeration(bracketed[2])
            if not enumeration:
                raise HeadwordError("the brackets hold no enumeration")
        parts = [part.strip() for part in folded.split(",") if part.strip()] or ["*"]
        if len(parts) > _MAX_PART_COUNT:
            raise HeadwordError(f"it has more than {_MAX_PART_COUNT} parts")
        patterns = sorted(map(_parse_part, parts), key=lambda pattern: not pattern.length)
        filters = tuple(found for pattern in patterns for found in pattern.filters)
        pattern = replace(patterns[0], filters=filters)
        return pattern.with_enumeration(enumeration) if enumeration else pattern
    except HeadwordError as error:
        raise HeadwordError(f"impossible pattern {quote_text(text)}: {error}") from None


def _parse_part(text: str) -> Pattern:
    """The pattern's cells preselect entries quickly, and its filters decide."""
    filters: list[RegexFilter | AnagramFilter] = []
    while rule := _LETTER_RULE.fullmatch(text):
        if rule["rest"].count("[") > rule["rest"].count("]"):
            break
        allowed = f"[^{rule['letters']}]*" if rule["sign"] == "-" else f"[{rule['letters']} -]*"
        text = rule["rest"]
        filters.append(RegexFilter(allowed))
    if "//" in text:
        before, group, after = [*text.split("//", 2), ""][:3]
        before, group, after = (re.sub(_BREAK, "", part) for part in (before, group, after))
        if not re.fullmatch(rf"[a-z0-9?]{{1,{MAX_ANSWER_LETTERS}}}", group):
            raise HeadwordError("// must be followed by letters, or ? for an unknown one")
        required = group.replace("?", "")
        filters.append(
            AnagramFilter(_build_regex(before), required, len(group), _build_regex(after))
        )
        text = before + ("?" if "?" in group else f"[{required}]") * len(group) + after
    elif phrase := _WHOLE_WORD.fullmatch(text):
        word = _build_regex(phrase[1])
        filters.append(RegexFilter(f"(?=.*{_BREAK})(?:.*{_BREAK})?{word}(?:{_BREAK}.*)?"))
    else:
        filters.append(RegexFilter(_build_regex(text)))
    letters = "".join(element for element in ELEMENT.findall(text) if element not in " -")
    return replace(parse_letters(letters), filters=tuple(filters))


def _build_regex(text: str) -> str:
    """Atomic groups take each inner run at its first occurrence, which avoids backtracking."""
    first, *runs = (
        "".join(map(_translate_element, ELEMENT.findall(run))) for run in text.split("*")
    )
    inner = "".join(f"(?>.*?{run})" for run in runs[:-1] if run)
    return f"{first}{inner}.*{runs[-1]}" if runs else first


def _translate_element(element: str) -> str:
    if element in " -":
        return _BREAK
    cell = parse_cell(element)
    return "[^ -]" if cell == ANY_LETTER else f"[{''.join(sorted(cell))}]"
