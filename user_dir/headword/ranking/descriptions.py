"""Adjust the answers to a description, which a writer reads as a list of distinct words."""

import math
import re
from dataclasses import replace

import numpy as np

from headword.core.arrays import Floats
from headword.core.lexicon import ABSENT, encode_words
from headword.core.text import BLANK, split_clue_words
from headword.decoding.hypotheses import Hypotheses
from headword.io.dictionary import WordFlag, get_dictionary
from headword.ranking.filters import WordSetFilter, find_antonyms, find_synonyms

# In nats. They were tuned on the valid descriptions.
_ECHO_PENALTY, _CROSSWORD_PENALTY, _SYNONYM_PENALTY, _BASE_FORM_BONUS = 3.0, 3.0, 4.0, 2.0
_OPPOSITE = re.compile(
    r"(?:(?:the|an?) )?(?:opposite|antonym) (?:of|for|to) (?:being |to |an? )?\W*([\w' -]+?)\W*"
)


def parse_opposite(clue: str) -> str | None:
    """Return `generous` for `the opposite of generous`."""
    return match[1] if (match := _OPPOSITE.fullmatch(clue)) else None


def build_antonym_filter(word: str) -> WordSetFilter:
    """Accept the word's antonyms and their synonyms."""
    dictionary, antonyms = get_dictionary(), find_antonyms(word)
    related = {word, *find_synonyms(word)}
    synonyms = [
        synonym
        for antonym in antonyms
        for sense in dictionary.find_senses(antonym)
        if not related.isdisjoint(sense.antonyms)
        for synonym in sense.synonyms
    ]
    return WordSetFilter.from_words([*antonyms, *synonyms])


def compute_description_weights(clue: str, answers: Hypotheses, is_listed: bool) -> Floats:
    """Return a log weight for each answer. `is_listed` means that the user chose the words."""
    dictionary, words = get_dictionary(), split_clue_words(clue)
    if BLANK in words:  # a quotation may repeat a word, or lack a fragment
        return np.zeros(len(answers), np.float32)
    runs = ["".join(words[n : n + size]) for size in (1, 2, 3) for n in range(len(words))]
    lemmas, clue_lemmas = map(dictionary.find_lemmas, (answers.letters, encode_words(["", *words])))
    is_echo = np.isin(answers.letters, encode_words(["", *runs]))
    is_echo |= np.isin(lemmas, clue_lemmas) & (lemmas != ABSENT)
    penalties = _ECHO_PENALTY * is_echo
    if not is_listed:
        flags = dictionary.get_flags(answers.letters)
        penalties += _CROSSWORD_PENALTY * (flags & WordFlag.CROSSWORD_ONLY.value != 0)
    if opposite := parse_opposite(clue):
        synonyms = WordSetFilter.from_words(["", *find_synonyms(opposite)]).letters
        penalties += _SYNONYM_PENALTY * np.isin(answers.letters, encode_words(synonyms))
    return -penalties.astype(np.float32)


def merge_inflections(answers: Hypotheses, summed_count: int) -> Hypotheses:
    """Keep one form of each word, with the probability of its forms among the first
    `summed_count` answers. `answers` are sorted, and the result is not."""
    dictionary = get_dictionary()
    lemmas, rows = dictionary.find_lemmas(answers.letters), np.arange(len(answers))
    is_summed = rows < summed_count
    is_base = is_summed & (dictionary.words.find(answers.letters) == lemmas)
    order = np.argsort(-(answers.scores + _BASE_FORM_BONUS * is_base), kind="stable")
    groups = np.where(lemmas == ABSENT, -1 - rows, lemmas)[order]
    _, firsts, inverse = np.unique(groups, return_index=True, return_inverse=True)
    totals = np.full(len(firsts), -math.inf, np.float32)
    np.logaddexp.at(totals, inverse, np.where(is_summed, answers.scores, -math.inf)[order])
    kept = answers.take(order[firsts])
    return replace(kept, scores=np.maximum(totals, kept.scores))
