"""Rows made by template from dictionaries and titles. They train only the network."""

import random
import re
from collections.abc import Collection, Iterable, Iterator

from headword.core.text import extract_letters, normalize_text

from .sources import PARENTHESES, Pairs, Sources, get_display, get_letters

Pair = tuple[str, str]

_DEFINITION_TEMPLATES = [
    "what do you call {}", "what's the word for {}", "word for {}", "a word that means {}",
    "it's {}", "what is it called, {}", "the name for {}", "like {}", "{}, what is it called?",
    "term for {}",
]  # fmt: skip
# A dictionary's opening, and how people say it.
_COLLOQUIAL_OPENINGS = {
    r"to be ": ["when you are ", "when someone is ", "being "],
    r"to ": [
        "when you ", "when people ", "when someone ", "what you do when you ",
        "what's the word for when you ",
    ],
    r"(a person|someone|one) who ": [
        "someone who ", "what do you call a person who ", "the kind of person that ",
        "somebody who ",
    ],
    r"an? (\w+ )?(tool|device|instrument|object|machine|utensil|item) used (to|for) ": [
        r"the thing you use \3 ", r"that thing people use \3 ",
        r"what do you call the thing used \3 ",
    ],
    r"(a|the) (\w+ )?(feeling|state|sense) of ": [
        "that feeling of ", "when you feel ", "the way you feel when you have "
    ],
    r"the (act|process|practice|action) of ": [
        "when someone is ", "what's it called when you are ", ""
    ],
    r"a (place|room|building|area) where ": [
        "where ", "the place where ", "somewhere you go where "
    ],
    r"(describing|describes|having|characterized by) ": [
        "how you would describe ", "adjective for ", "when something has "
    ],
    r"an? ": ["the ", "that ", "one of those ", "you know, the "],
}  # fmt: skip
_OPPOSITE_TEMPLATES = ["the opposite of {}", "antonym of {}", "not {}", "{}'s opposite"]
_ROLE = re.compile(
    r"\b(actor|actress|singer|author|writer|composer|painter|poet|director|comedian|golfer|rapper"
    r"|novelist|politician|musician|philosopher|physicist"
    r"|(?:tennis|baseball|basketball|football) player)\b"
)


def rewrite_colloquially(definition: str, generator: random.Random) -> str:
    text = PARENTHESES.sub("", definition).split(";")[0]
    for opening, replacements in _COLLOQUIAL_OPENINGS.items():
        if (match := re.match(opening, text)) and generator.random() < 0.75:
            return match.expand(generator.choice(replacements)) + text[match.end() :]
    return generator.choice(_DEFINITION_TEMPLATES).format(text)


def generate_fragments(senses: Pairs, clued: Collection[str]) -> Iterator[Pair]:
    """The short clauses of long definitions, which read like clues."""
    for text, word in senses:
        if extract_letters(word) in clued and re.search("[;(]", text):
            parts = PARENTHESES.sub("", text).split(";")[:2]
            yield from ((part.strip(), word) for part in parts if 1 < len(part.split()) <= 8)


def generate_synonyms(sources: Sources, clued: Collection[str]) -> tuple[Pairs, Pairs]:
    """Rows whose clue is a list of synonyms, and rows whose clue is one synonym."""
    lists, pairs = [], []
    for word, synonyms in sources.synonyms:
        parts = [part for part in synonyms if part and part[:4] != word[:4]]
        lists.append((", ".join(parts[:5]), word))
        pairs += [(part, word) for part in parts[: 3 if extract_letters(word) in clued else 1]]
        pairs += [(word, part) for part in parts[:4] if extract_letters(word) in clued]
    return lists, pairs


def generate_blanks(phrases: Iterable[str]) -> Iterator[Pair]:
    for phrase in phrases:
        if 1 < len(words := re.split("[ -]", phrase)) <= 10:
            for index, word in enumerate(words):
                if len(word) > 2 and word not in ("the", "and"):
                    yield " ".join([*words[:index], "___", *words[index + 1 :]]), word


def generate_names(sources: Sources) -> Iterator[Pair]:
    """`actress streep` for `meryl`, and the reverse."""
    for title, text, *_ in sources.articles:
        name, role = get_display(title), _ROLE.search(normalize_text(text)[:70])
        if role and name in sources.name_scores and name.count(" ") == 1:
            first, last = name.split()
            yield from ((f"{role[0]} {last}", first), (f"{role[0]} {first}", last))


def generate_relations(
    sources: Sources, clued: Collection[str], generator: random.Random
) -> Iterator[Pair]:
    columns = ("word", "sense", "antonyms", "hypernyms", "synonyms", "similar")
    rows = [row for row in sources.read_rows("dictionaries/oewn", *columns) if int(row[1]) <= 2]
    for word, sense, antonyms, hypernyms, synonyms, similar in rows:
        if get_letters(word) not in clued:
            continue
        for antonym in filter(None, antonyms.split("|")):
            yield f"opposite of {antonym}", word
            yield generator.choice(_OPPOSITE_TEMPLATES).format(antonym), word
            # WordNet gives antonyms only to the head of a cluster of adjectives.
            for related in f"{synonyms}|{similar}".split("|") if sense == "1" else ():
                if get_letters(related) in clued:
                    yield f"opposite of {related}", antonym
        if hypernym := hypernyms.split("|")[0]:
            yield generator.choice(["kind of {}", "type of {}", "{}"]).format(hypernym), word
            yield generator.choice(["{}, e.g.", "{}, for one"]).format(word), hypernym
