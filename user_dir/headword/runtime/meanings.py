"""Look up a word's senses, and select the one that fits a clue."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from headword.core.arrays import Floats
from headword.core.errors import HeadwordError
from headword.core.limits import MAX_CLUE_CHARACTERS
from headword.core.parts_of_speech import parse_part_of_speech
from headword.core.text import extract_letters, format_display, normalize_text
from headword.io.dictionary import Sense, get_dictionary
from headword.ranking.glossary import get_definition_text
from headword.ranking.listing import ListedAnswer
from headword.runtime.text_vectors import TextEncoder

_MAX_COMPARED_SENSES = 8  # of one part of speech; WordNet lists the commonest first
_SENSE_RANK_PENALTY = 0.03  # of the cosine, for each logarithm of a sense's rank
_MAX_CACHE_SIZE = 20_000


@dataclass(frozen=True)
class Meaning:
    part_of_speech: str
    definition: str
    source: str
    base_form: str | None = None  # the word that is defined, if the answer is its inflection
    synonyms: tuple[str, ...] = ()
    antonyms: tuple[str, ...] = ()

    @classmethod
    def from_sense(cls, sense: Sense, word: str) -> "Meaning":
        base_form = sense.word if _get_letters(sense.word) != _get_letters(word) else None
        return cls(
            sense.part_of_speech,
            sense.definition,
            sense.source,
            base_form,
            sense.synonyms,
            sense.antonyms,
        )


class SenseIndex:
    """A glossary's senses, and then the dictionary's."""

    def __init__(self, glossary_senses: Iterable[Sense]) -> None:
        self._glossary: dict[str, list[Sense]] = defaultdict(list)
        for sense in glossary_senses:
            self._glossary[normalize_text(sense.word)].append(sense)

    def is_glossary_word(self, word: str) -> bool:
        return any(sense.word == word for sense in self._glossary.get(normalize_text(word), ()))

    def define_word(self, word: str, pos: str | None = None) -> list[Meaning]:
        if not word.strip() or len(word) > MAX_CLUE_CHARACTERS:
            raise HeadwordError(f"the word must have 1 to {MAX_CLUE_CHARACTERS:,} characters")
        part_of_speech = pos and parse_part_of_speech(pos)
        own = [sense for sense in self._glossary.get(normalize_text(word), ()) if sense.definition]
        senses = own + find_dictionary_senses(word)
        return [
            Meaning.from_sense(sense, word)
            for sense in senses
            if not part_of_speech or sense.part_of_speech == part_of_speech
        ]


def find_dictionary_senses(word: str) -> list[Sense]:
    """The dictionary is keyed by letters, but `C++` is not `C`, and `not able` is not `notable`."""
    if re.search(r"[+#&*@$%]", word):
        return []
    senses, display = get_dictionary().find_senses(word), format_display(word)
    is_own = [_get_letters(sense.word) == _get_letters(word) for sense in senses]
    if " " in display and not any(re.search("[ -]", sense.word) for sense in senses):
        return []
    # `Polish` and `polish` each list their own senses first.
    keys = [
        own and s.word[0].isupper() != word[0].isupper()
        for own, s in zip(is_own, senses, strict=True)
    ]
    return [senses[index] for index in np.argsort(keys, kind="stable")]


class MeaningSelector:
    """With no encoder or no clue, a word's first sense is selected."""

    def __init__(self, encode_texts: TextEncoder | None) -> None:
        self._encode_texts, self._vectors = encode_texts, dict[str, Floats]()

    def select_meanings(
        self, clue: str, answers: Sequence[ListedAnswer], part_of_speech: str | None
    ) -> list[Meaning | None]:
        choices = [_list_choices(answer, part_of_speech) for answer in answers]
        texts = [
            [get_definition_text(s) for s, _ in row] if len(row) > 1 else [] for row in choices
        ]
        vectors = self._get_vectors([clue, *(t for row in texts for t in row)]) if clue else {}
        meanings: list[Meaning | None] = []
        for answer, row, row_texts in zip(answers, choices, texts, strict=True):
            scores = [
                vectors[text] @ vectors[clue] - _SENSE_RANK_PENALTY * np.log(rank)
                for text, (_, rank) in zip(row_texts, row, strict=False)
                if vectors
            ]
            best = int(np.argmax(scores)) if scores else 0
            meanings.append(Meaning.from_sense(row[best][0], answer.display) if row else None)
        return meanings

    def _get_vectors(self, texts: Sequence[str]) -> dict[str, Floats]:
        if self._encode_texts is None or len(texts) == 1:
            return {}
        if len(self._vectors) > _MAX_CACHE_SIZE:
            self._vectors = {}
        cache = self._vectors  # another thread may replace it
        if new := [text for text in dict.fromkeys(texts) if text not in cache]:
            cache.update(zip(new, self._encode_texts(new), strict=True))
        return cache


def _list_choices(answer: ListedAnswer, part_of_speech: str | None) -> list[tuple[Sense, int]]:
    """Return each candidate sense, with its rank within its word and part of speech."""
    if answer.sense and answer.sense.definition:
        return [(answer.sense, 1)]
    choices, counts = [], Counter[tuple[str, str]]()
    for sense in find_dictionary_senses(answer.display):
        counts[key := (sense.word, sense.part_of_speech)] += 1
        if part_of_speech in (None, sense.part_of_speech) and counts[key] <= _MAX_COMPARED_SENSES:
            choices.append((sense, counts[key]))
    return choices


def _get_letters(word: str) -> str:
    return extract_letters(normalize_text(word))
