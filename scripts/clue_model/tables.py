"""Assemble the training tables, the held-out tables and the word lists."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from headword.core.text import extract_letters, normalize_text
from headword.data.word_breaks import WordBreaker

from . import templates
from .selection import select_clued, select_headwords, select_sayings
from .sources import PARENTHESES, Pairs, Sources, get_display, get_letters, truncate_words
from .usage import Usage
from .word_breaks import BreakSelector, select_variants

RECENT_FROM, HELD_OUT_FROM = "2004", "2022"
SPELLING_SOURCES = [
    *(f"dictionaries/{name}" for name in ("wiktionary", "oewn", "learner", "idioms")),
    "wordlists/ukacd",
]
# A title such as `Hu Ge` is not a variant of the word with its letters.
ATTESTING_SOURCES = [
    *(*SPELLING_SOURCES, "dictionaries/plain-summaries", "wordlists/famous-names"),
    *("knowledge/encyclopedia", "knowledge/trivia"),
]
_INFLECTION = re.compile(r"\b(plural|participle|tense|form|spelling|indicative) of\b")
_INFLECTION_STUB = re.compile(
    r"\b(plural|participle|tense|spelling|indicative"
    r"|(past|comparative|superlative|person|ing|verb) form) of\b"
)


@dataclass
class Tables:
    indexed: dict[str, Pairs]  # they give the prior and the inverted index too
    auxiliary: dict[str, Pairs]  # they train only the network
    held_out: dict[str, Pairs]  # for the rerankers
    displays: dict[str, str]  # the lexicon, by letters
    variants: set[str]  # other display forms of those answers
    sayings: set[str]
    usage: Usage


def remove_sample(pairs: Pairs, eligible: Iterable[int], count: int) -> Pairs:
    indices = list(eligible)
    chosen = set(random.Random(0).sample(indices, min(count, len(indices) // 4)))
    sample = [pairs[index] for index in sorted(chosen)]
    pairs[:] = [pair for index, pair in enumerate(pairs) if index not in chosen]
    return sample


def read_clues(sources: Sources) -> dict[str, Pairs]:
    dated = sources.dated_clues
    early = sources.read_pairs("clues/early.train")
    return {
        "guardian": list(sources.read_pairs("clues/guardian.train")),
        "recent": [(clue, answer) for clue, answer, date in dated if date >= RECENT_FROM],
        "older": [(clue, answer) for clue, answer, date in dated if date < RECENT_FROM]
        + sources.read_pairs("clues/undated.train"),
        "early": [(clue.removesuffix("."), answer) for clue, answer in early],
    }


def read_definitions(sources: Sources) -> dict[str, Pairs]:
    read = sources.read_definitions
    return {
        "wiktionary": read("wiktionary", 20, True, 5) + read("idioms", 20, True),
        "wordnet": read("oewn", 24, True, 12),
        "summaries": read("plain-summaries", 24),
    }


def build_tables(sources: Sources) -> Tables:
    clues, definitions = read_clues(sources), read_definitions(sources)
    senses = sources.read_definitions("plain", 36) + sources.read_definitions("learner", 36)
    first_index = sum(RECENT_FROM <= row[2] < HELD_OUT_FROM for row in sources.dated_clues)
    held_recent = remove_sample(clues["recent"], range(first_index, len(clues["recent"])), 10_000)
    held_guardian = remove_sample(clues["guardian"], range(len(clues["guardian"])), 3000)
    early, clue_pairs = clues.pop("early"), list(chain(*clues.values()))

    attested = [
        display
        for name in ATTESTING_SOURCES
        for display in set(map(get_display, sources.read_headwords(name)))
    ]
    # Some Guardian sources drop the breaks, so only an answer with one attests its form.
    enumerated = {d for _, answer in clues["guardian"] if not (d := get_display(answer)).isalnum()}
    attested += enumerated
    prose = ("dictionaries/wiktionary", "dictionaries/oewn", "dictionaries/plain")
    prose_pairs = chain(*map(sources.read_pairs, (*prose, "knowledge/encyclopedia")))
    texts = list(dict.fromkeys(text for text, _ in chain(clue_pairs, prose_pairs)))
    usage = Usage(texts, {*attested, *(part for _, parts in sources.synonyms for part in parts)})

    headwords = select_headwords(sources, definitions, usage)
    clued = select_clued(clue_pairs, early, {*attested, *headwords}, usage)
    known = clued | set(map(extract_letters, headwords))
    breaker = WordBreaker(chain(map(normalize_text, texts), attested))
    selector = BreakSelector(chain(attested, headwords), clue_pairs + early, usage, breaker)
    displays = {letters: selector.select_display(letters) for letters in sorted(known)}
    spellings = map(get_display, chain(*map(sources.read_headwords, SPELLING_SOURCES)))
    variants = select_variants(set(spellings), enumerated, displays)

    def select_known(pairs: Iterable[tuple[str, str]]) -> Pairs:
        return [(clue, answer) for clue, answer in pairs if clue and get_letters(answer) in known]

    wiktionary = select_known(definitions["wiktionary"])
    summaries, senses = (
        [pair for pair in select_known(pairs) if not _INFLECTION_STUB.search(pair[0])]
        for pairs in (definitions["summaries"], senses)
    )
    # The first sense of a common word is the nearest thing to a typed description.
    first_senses = {
        word: index
        for index, (text, word) in reversed(list(enumerate(wiktionary)))
        if usage.words[word] >= 10 and not _INFLECTION.search(text)
    }
    held_definitions = remove_sample(wiktionary, sorted(first_senses.values()), 5000)
    articles = select_known((normalize_text(text), title) for title, text, *_ in sources.articles)
    indexed = clues | {
        "wiktionary": wiktionary,
        "wordnet": definitions["wordnet"],
        "summaries": [(truncate_words(PARENTHESES.sub("", t), 16), word) for t, word in summaries],
        "encyclopedia": [(truncate_words(text, 14), word) for text, word in articles],
    }

    sayings = select_sayings(sources, known)
    auxiliary = {
        "early": early,
        "senses": senses,
        "articles": [(truncate_words(t, 32), word) for t, word in articles if len(t.split()) > 18],
        "trivia": [
            (truncate_words(normalize_text(text), 32), word) for word, text, *_ in sources.trivia
        ],
        "associations": sources.read_pairs("knowledge/associations"),
        **generate_rows(sources, clues, senses, displays, clued, sayings, usage),
    }
    auxiliary = {name: select_known(dict.fromkeys(pairs)) for name, pairs in auxiliary.items()}
    blanks = auxiliary["saying_blanks"]
    held_blanks = remove_sample(blanks, range(len(blanks)), 1200)
    sampler = random.Random(0)
    held_out = {
        # The Guardian file lists each pair once, so a held-out row is never a repeat, although a
        # third of new clues are. Training rows stand in for those.
        "clues": held_recent
        + held_guardian
        + sampler.sample(clues["guardian"], len(held_guardian) // 2)
        + held_blanks[::3]
        + sampler.sample(blanks, len(held_blanks) // 3),
        "descriptions": held_definitions
        + sources.read_pairs("descriptions/people.train")
        + [pair for pair in held_guardian if len(pair[0].split()) > 3]
        + [pair for pair in held_recent if "_" in pair[0]]
        + held_blanks[1::3]
        + sampler.sample(blanks, len(held_blanks) // 3),
    }
    indexed = {name: select_known(pairs) for name, pairs in indexed.items()}
    return Tables(indexed, auxiliary, held_out, displays, variants, sayings, usage)


def generate_rows(
    sources: Sources,
    clues: dict[str, Pairs],
    senses: Pairs,
    displays: dict[str, str],
    clued: set[str],
    sayings: set[str],
    usage: Usage,
) -> dict[str, Pairs]:
    generator = random.Random(0)
    synonym_lists, synonym_pairs = templates.generate_synonyms(sources, clued)
    synonym_pairs += [
        (displays[get_letters(answer)], clue)
        for clue, answer in clues["guardian"] + clues["recent"]
        if clue.replace(" ", "").isalpha() and get_letters(answer) in displays
    ]
    long_phrases = {displays[letters] for letters in clued} | sayings
    long_phrases = {phrase for phrase in long_phrases if phrase.count(" ") > 1}
    short_phrases = {*displays.values(), *sources.name_scores, *sayings} - long_phrases
    return {
        "colloquial": [
            (templates.rewrite_colloquially(text, generator), word)
            for text, word in senses
            if (usage.words[word] >= 3 or " " in word) and generator.random() < 0.6
        ],
        "fragments": list(templates.generate_fragments(senses, clued)),
        "synonym_lists": synonym_lists,
        "synonym_pairs": synonym_pairs,
        "blanks": [
            *templates.generate_blanks(sorted(short_phrases)),
            *templates.generate_names(sources),
        ],
        "saying_blanks": [
            (generator.choice(["{}", "{}", '"{}"']).format(clue), word)
            for clue, word in templates.generate_blanks(sorted(long_phrases))
        ],
        "relations": list(templates.generate_relations(sources, clued, generator)),
    }
