"""Select the lexicon: the answers that somebody may ask for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from string import ascii_lowercase

from headword.core.text import extract_letters

from .sources import TAXON, Pairs, Sources, get_display, get_letters
from .usage import Usage

MAX_DISPLAY_LENGTH = 28
_MIN_ARTICLE_WEIGHT = {
    "wikipedia_vital": 0,
    "wikitrivia": 20_000,
    "wikidata_descriptions": 30_000,
    "simple_wikipedia": 3000,
}
_INFLECTIONS = [
    ("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""),
    ("ing", "e"), ("er", ""), ("er", "e"), ("est", ""), ("iest", "y"), ("ly", ""), ("ness", ""),
]  # fmt: skip
_AD_HOC_COMPOUND = re.compile(r"-(related|like|based|style|type|shaped|derived|free)$|^non-")
_THEME_CLUE = re.compile(
    r"\?\W*$|^\*|\b(quip|quote|quotation|verse|riddle|quatrain|part \d|\d+-(across|down))\b",
    re.IGNORECASE,
)


def select_headwords(sources: Sources, definitions: Mapping[str, Pairs], usage: Usage) -> set[str]:
    """Display forms from dictionaries, word lists and titles."""
    selected = chain(
        _select_defined(sources, definitions, usage),
        _select_listed(sources, usage),
        _select_titles(sources, usage),
    )
    return set(ascii_lowercase) | {
        word
        for word in selected
        if 1 < len(word) <= MAX_DISPLAY_LENGTH and not (TAXON.match(word) or word[0].isdigit())
    }


def _select_defined(
    sources: Sources, definitions: Mapping[str, Pairs], usage: Usage
) -> Iterator[str]:
    headwords = {name: {word for _, word in pairs} for name, pairs in definitions.items()}
    listed = set(map(get_display, sources.read_headwords("wordlists/ukacd")))
    synonym_counts = Counter(part for _, parts in sources.synonyms for part in parts)
    curated = headwords["wiktionary"] | headwords["wordnet"]
    defined = curated | headwords["summaries"]
    yield from map(get_display, sources.read_headwords("dictionaries/learner"))
    for word in defined:
        count, synonym_count = usage.get_count(word), synonym_counts[word]
        attestations = sum(word in words for words in (listed, *headwords.values()))
        if _AD_HOC_COMPOUND.search(word):
            is_selected = count >= 10 or word in listed
        elif word.isalnum():
            is_selected = count >= 3 or synonym_count >= 3 or attestations + bool(count) >= 4
            is_selected |= word in listed and count + synonym_count >= 1
        else:
            is_selected = word in curated and usage.get_min_word_count(word) >= 40
            is_selected |= synonym_count >= (1 if " " in word else 2) or word in listed
        if is_selected:
            yield word
    # A synonym that no dictionary defines is usually a paraphrase, unless it is in wide use.
    for word, count in synonym_counts.items():
        is_frequent = count >= 4 and (count >= 12 or usage.get_count(word) >= 3)
        if is_frequent and word.count(" ") < 4 and not _AD_HOC_COMPOUND.search(word):
            yield word


def _select_listed(sources: Sources, usage: Usage) -> Iterator[str]:
    for word in map(get_display, sources.read_headwords("wordlists/ukacd")):
        if word.isalnum():
            bases = (word.removesuffix(a) + b for a, b in _INFLECTIONS if word.endswith(a))
            is_selected = usage.words[word] or any(usage.words[base] >= 6 for base in bases)
        else:
            is_selected = usage.get_count(word) or (
                " " in word and usage.get_min_word_count(word) >= 10
            )
        if is_selected:
            yield word


def _select_titles(sources: Sources, usage: Usage) -> Iterator[str]:
    yield from (word for word, score in sources.name_scores.items() if score >= 95)
    for title, _, source, weight in sources.articles:
        word = get_display(title)
        is_popular = float(weight or 0) >= _MIN_ARTICLE_WEIGHT.get(source, float("inf"))
        # A film's title is often an ordinary phrase, whose usage says nothing of the film.
        min_count = 3 if title[1:] != title[1:].lower() else 2 - (" " in word)  # a name, or a term
        is_used = source != "films" and usage.get_count(word) >= min_count
        if is_popular or is_used or word in sources.name_scores:
            yield word
    for title, _, source, weight in sources.trivia:
        if source == "billboard" and float(weight) >= 98:
            yield get_display(title)


def select_clued(clues: Pairs, early_clues: Pairs, attested: set[str], usage: Usage) -> set[str]:
    """The letters of clued answers, without the puns and quotation fragments of single themes."""
    counts = Counter(get_letters(answer) for _, answer in set(clues))
    early_counts = Counter(get_letters(answer) for _, answer in early_clues)
    theme_entries = {
        letters
        for clue, answer in clues
        if counts[letters := get_letters(answer)] + early_counts[letters] == 1
        and (len(letters) > 15 or (len(letters) > 6 and _THEME_CLUE.search(clue)))
        and not usage.sequences[usage.find_commonest_split(letters)]
    }
    clued = counts.keys() - (theme_entries - set(map(extract_letters, attested)))
    return (clued | {letters for letters, count in early_counts.items() if count >= 3}) - {""}


def select_sayings(sources: Sources, known: set[str]) -> set[str]:
    """Phrases and titles to complete blanks from, in the lexicon or not."""
    names = ("dictionaries/idioms", "dictionaries/plain-summaries", "wordlists/ukacd")
    words = (get_display(word) for name in names for word in sources.read_headwords(name))
    sayings = {word for word in words if word.count(" ") > 1}
    for title, _, source, weight in sources.articles + sources.trivia:
        is_hit = source == "billboard" and float(weight) >= 90
        if " " in title and (get_letters(title) in known or is_hit or source == "wikitrivia"):
            sayings.add(get_display(title))
    return sayings
