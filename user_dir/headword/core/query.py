"""Parse a typed clue into the model's input text and the search's pattern."""

import re
from dataclasses import dataclass, field, replace

from headword.core.errors import HeadwordError, quote_text
from headword.core.limits import MAX_ANSWER_LETTERS, MAX_CLUE_CHARACTERS
from headword.core.pattern import Pattern, parse_enumeration, parse_pattern
from headword.core.spelling import is_spelling_pattern, parse_spelling
from headword.core.text import extract_letters, normalize_clue

# Numbers of three digits or more, such as (1969), and decimals are part of the clue.
_ENDING = re.compile(r"\(((?:(?!\d{3})[^()])+)\)$")
_ANAGRAM_MARK = re.compile(r"\(anag(?:ram)?\.?\)")
# Words that ask for a word, and say nothing about which.
_QUESTION = r"(?:what(?:'?s| is| would be)|is there|i need|(?:i'?m |i am )?looking for)"
_NAMING = r"(?:for|that means|which means|meaning|to describe|that describes|describing)"
_QUESTION_FRAME = re.compile(
    rf"^(?:(?:{_QUESTION} (?:(?:an?|the|that|another) )?(?:word|term|name)"
    rf"|(?:(?:an?|the|another) )?(?:word|term)) {_NAMING}(?! word\b)"
    r"|what (?:do|would|did) (?:you|we|they|people) call(?: it(?= when| if))?"
    r"|what(?:'?s| is) it called)[ ,:]+"
    r"|^what(?:'?s| is| are) (?=(?:the )?opposite of |.+ called\W*$)"
    r"|[ ,;.-]+(?:what(?:'?s| is) (?:it|that|this) called|what(?:'?s| is) the word)\W*$"
)
_CLUE_PARTS = re.compile(r" -+ |--+|[;:]")


@dataclass(frozen=True)
class Query:
    clue: str  # normalized; empty when only a pattern was given
    pattern: Pattern = field(default_factory=Pattern)
    topics: str = ""  # normalized words that the answer should be related to

    @property
    def is_description(self) -> bool:
        return bool(self.clue) and not self.pattern.length


def parse_query(clue: str, pattern: str | None = None, spelling: str = "") -> Query:
    """`spelling` is a pattern in OneLook's syntax."""
    if len(clue) > MAX_CLUE_CHARACTERS:
        raise HeadwordError(
            f"the clue has {len(clue):,} characters, and the limit is {MAX_CLUE_CHARACTERS:,}"
        )
    text, enumeration = split_enumeration(normalize_clue(clue))
    pattern = (pattern or "").strip()
    if not (text or enumeration or pattern or spelling.strip()):
        raise HeadwordError("the clue is empty")
    shape = parse_any_pattern(pattern)
    if spelling.strip():
        if shape.names_letters or shape.filters:
            raise HeadwordError("with --spelled-like, the pattern may give only a length")
        spelled = parse_spelling(spelling)
        shape = spelled.with_enumeration(shape) if shape.length else spelled
    if enumeration:
        shape = shape.with_enumeration(enumeration)
    if not shape.length:
        text = _strip_question_frame(text)
    if fodder := _parse_anagram_fodder(text, shape.length):
        shape = replace(shape, length=len(fodder), anagram=fodder)
    return Query(text, shape)


def parse_any_pattern(text: str) -> Pattern:
    return parse_spelling(text) if is_spelling_pattern(text) else parse_pattern(text)


def _strip_question_frame(clue: str) -> str:
    """`what do you call a baby goat?` becomes `a baby goat`."""
    text = _QUESTION_FRAME.sub("", clue)
    return clue if text == clue else re.sub(r"(?: called)?[ ?]*$", "", text) or clue


def split_enumeration(clue: str) -> tuple[str, Pattern | None]:
    """Split a normalized clue from its trailing enumeration, if it has one."""
    if not (ending := _ENDING.search(clue)) or re.fullmatch(r"\d+\.\d+", ending[1]):
        return clue, None
    try:
        enumeration = parse_enumeration(ending[1])
    except HeadwordError as error:
        raise HeadwordError(f"impossible enumeration {quote_text(ending[0])}: {error}") from None
    return (clue[: ending.start()].rstrip(), enumeration) if enumeration else (clue, None)


def _parse_anagram_fodder(clue: str, length: int | None) -> str | None:
    """Return the words before `(anag)` that add up to the length, or else the whole phrase."""
    if not (mark := _ANAGRAM_MARK.search(clue)):
        return None
    before = clue[: mark.start()].rstrip(" -")
    if length is None:
        fodder = extract_letters(_CLUE_PARTS.split(before)[-1])
        return fodder if len(fodder) <= MAX_ANSWER_LETTERS else None
    fodder = ""
    for word in reversed(re.findall(r"[a-z0-9]+", before)):
        fodder = f"{word}{fodder}"
        if len(fodder) == length:
            return fodder
    return None
