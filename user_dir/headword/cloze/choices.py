"""Find a user's choices in an article, whatever their inflection, title or numeral."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress

from headword.cloze.article import Article
from headword.cloze.names import NEVER_NAMES, Run
from headword.cloze.spans import NUMERALS
from headword.cloze.tokens import tokenize
from headword.core.lexicon import ABSENT, encode_words
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.io.dictionary import get_dictionary

_SEPARATOR = re.compile(r"[|;\n]")
_COMMA = re.compile(r"(?<!\d),|,(?!\d{3}\b)")  # not the comma of 40,000
_ARTICLES = {"the", "a", "an"}


def parse_choices(choices: str | Sequence[str]) -> list[str]:
    """Empty and repeated choices are dropped."""
    texts = _split_choices(choices) if isinstance(choices, str) else choices
    return list(dict.fromkeys(filter(None, map(str.strip, texts))))


def _split_choices(text: str) -> list[str]:
    """Split a list as JSON or pandas writes it, or else at bars, semicolons or commas."""
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        if text.startswith("[") and isinstance(items := ast.literal_eval(text), list):
            return list(map(str, items))
    return (_SEPARATOR if _SEPARATOR.search(text) else _COMMA).split(text)


def find_choices(article: Article, choices: Sequence[str]) -> list[list[Run]]:
    """Return each choice's mentions. Where two choices cover one, the closer match takes it."""
    keys = [_strip_prefix(tokenize(choice)[0]) for choice in choices]
    words = article.prose.words
    lemmas = _find_lemmas({*words, *(word for key in keys for word in key)})
    text = [lemmas[word] for word in words]
    found: list[dict[Run, int]] = []  # each mention's closeness
    for key in keys:
        expected = [lemmas[word] for word in key]
        starts = [n for n, lemma in enumerate(text) if lemma == expected[0]] if key else []
        runs = [(n, n + len(key)) for n in starts if text[n : n + len(key)] == expected]
        entity = article.linker.find_entity(tuple(key), loosely=True) if key else None
        names = [run for run, other in article.entities.items() if other == entity]
        named = {position for run in names for position in range(*run)}
        runs = [*names, *(run for run in runs if named.isdisjoint(range(*run)))]
        found.append({run: words[slice(*run)] == key for run in sorted(runs)})
    exact = {run for mentions in found for run, is_exact in mentions.items() if is_exact}
    return [
        [run for run, is_exact in mentions.items() if is_exact or run not in exact] or [*mentions]
        for mentions in found
    ]


def _strip_prefix(words: list[str]) -> list[str]:
    """Remove a leading article or title, unless the choice is nothing else or is a date."""
    while len(words) > 1 and words[0] in _ARTICLES | NEVER_NAMES and words[1][0].isalpha():
        words = words[1:]
    return words


def _find_lemmas(words: set[str]) -> dict[str, int | str]:
    lemmas: dict[str, int | str] = {w: NUMERALS.get(w, w.replace(",", "")) for w in words}
    plain = [
        word
        for word in words - NUMERALS.keys()
        if word.isascii() and word.isalpha() and len(word) <= MAX_ANSWER_LETTERS
    ]
    ids = get_dictionary().find_lemmas(encode_words(plain)).tolist()
    return lemmas | {word: n for word, n in zip(plain, ids, strict=True) if n != ABSENT}
