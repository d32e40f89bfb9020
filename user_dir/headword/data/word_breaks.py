"""One display form for each answer, although many sources print answers without word breaks."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from headword.core.text import extract_letters

_MIN_BREAK_SHARE = 0.01  # a file with a smaller share of phrases is taken to drop their breaks
_WORD = re.compile(r"[a-z]+(?:'[a-z]{1,2}\b)?|[0-9]+")
# Clues use `pager's` more often than `pagers`, but such an answer is nearly always a plural.
_FINAL_POSSESSIVE = re.compile(r"\b(?!(?:it|he|she|that|there|here|what|who|let)')([a-z]+)'s$")
SHORT_WORDS = frozenset(
    "a i ad ah al am an as at aw ax be by do dr eh ex go ha he hi ho id if in is it ma me mr my no "  # noqa: SIM905
    "of oh ok on or ow ox oz pa pi so st to tv uh um up us we ya ye yo".split()
)
_MAX_WORD_LENGTH = 20
_BEAM_SIZE = 3
_UNKNOWN_ANSWER, _UNKNOWN_WORD, _UNKNOWN_LETTER = 7.0, 11.0, 2.1  # nats
_DERIVED = {"{}s": 0.1, "{}ed": 0.03, "{}ing": 0.03, "{}er": 0.02, "re{}": 0.02, "un{}": 0.02}
_PAIR_WEIGHT = 0.4


def has_word_breaks(forms: Counter[str]) -> bool:
    phrases = sum(count for form, count in forms.items() if " " in form or "-" in form)
    return phrases > _MIN_BREAK_SHARE * forms.total()


def count_attested_forms(forms_by_file: Sequence[Counter[str]]) -> dict[str, str]:
    """Map letters to their most frequent form in the files that mark word breaks."""
    votes: Counter[str] = Counter()
    for forms in forms_by_file:
        trusted = has_word_breaks(forms)
        votes.update({form: n for form, n in forms.items() if trusted or not form.isalnum()})
    ranked = sorted(votes, key=lambda form: (votes[form], len(form), form))
    return {extract_letters(form): form for form in ranked}


class WordBreaker:
    """Segments letters into words, with unigram and bigram counts from running text."""

    def __init__(self, texts: Iterable[str]) -> None:
        written: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        for text in texts:
            words = _WORD.findall(text)
            written.update(words)
            self.pairs.update(pairwise(words))
        self.written, self.total = written, written.total()
        self.counts: dict[str, float] = dict(written)
        for word, count in written.items():
            if len(word) > 3 and word.isalpha():
                for template, share in _DERIVED.items():
                    self.counts.setdefault(template.format(word), share * min(count, 20))
            elif len(word) == 1 and word not in "ai":
                self.counts[word] = count / 100  # mostly initials and abbreviations
        self.forms = {
            extract_letters(w): w for w in sorted(self.counts, key=self.counts.__getitem__)
        }

    def restore(self, letters: str) -> str:
        # readings[n] holds the best segmentations of n letters: cost, last word, all the words.
        readings = [[(0.0, "", "")]]
        for stop in range(1, len(letters) + 1):
            options = []
            for start in range(max(0, stop - _MAX_WORD_LENGTH), stop):
                word = self.forms.get(letters[start:stop], letters[start:stop])
                options.append(
                    min(
                        (cost + self._compute_cost(previous, word), word, f"{words} {word}")
                        for cost, previous, words in readings[start]
                    )
                )
            readings.append(sorted(options)[:_BEAM_SIZE])
        cost, _, words = readings[-1][0]
        as_one_word = _UNKNOWN_ANSWER + _UNKNOWN_LETTER * len(letters)
        return _FINAL_POSSESSIVE.sub(r"\1s", words.strip()) if cost < as_one_word else letters

    def _compute_cost(self, previous: str, word: str) -> float:
        if word not in self.counts:
            return _UNKNOWN_WORD + _UNKNOWN_LETTER * len(word)
        probability = self.counts[word] / self.total
        if previous and len(previous + word) > 2:  # not the letters of an abbreviation
            after = self.pairs[previous, word] / (self.written[previous] + 10)
            probability = (1 - _PAIR_WEIGHT) * probability + _PAIR_WEIGHT * after
        return -math.log(probability)
