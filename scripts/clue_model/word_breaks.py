"""Choose each answer's word breaks, for the many sources that print only its letters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise

from headword.core.text import extract_letters
from headword.data.word_breaks import SHORT_WORDS, WordBreaker

from .sources import Pairs, get_letters
from .usage import Usage, split_words

_MIN_WORD_COUNT = 5


class BreakSelector:
    def __init__(
        self, attested: Iterable[str], clues: Pairs, usage: Usage, breaker: WordBreaker
    ) -> None:
        """`attested` has a display form once for each source that lists it."""
        self.usage, self.breaker = usage, breaker
        self.votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for display in attested:
            self.votes[extract_letters(display)][display] += 1
        self.clue_counts = Counter(get_letters(answer) for _, answer in clues)
        self.blank_counts = Counter(get_letters(answer) for clue, answer in clues if "_" in clue)

    def select_display(self, letters: str) -> str:
        votes = self.votes.get(letters, Counter())
        is_word = letters in votes or self.usage.words[letters] >= 2
        # A partial such as `as a` is mostly clued with a blank, and a name such as Asa is not.
        is_partial = 2 * self.blank_counts[letters] > self.clue_counts[letters]
        if is_word or is_partial:
            pair = self.usage.find_commonest_split(letters)
            is_far_commoner = self.usage.sequences[pair] > 10 * (self.usage.words[letters] + 2)
            if is_far_commoner and (is_partial or not votes) and all(map(self._is_word, pair)):
                return " ".join(pair)
        if votes:
            return max(votes, key=lambda form: (self._score_form(form, votes[form]), form))
        return letters if is_word else self._segment(letters)

    def _score_form(self, display: str, vote_count: int) -> float:
        # The usage of `for ever` or `set up` counts the same words in other roles.
        weight = 1.0 if display.isalnum() else 0.25
        return vote_count**2 * (1 + weight * self.usage.get_count(display)) ** 0.5

    def _is_word(self, word: str) -> bool:
        if len(word) <= 2:
            return word in SHORT_WORDS
        return self.usage.words[word] >= _MIN_WORD_COUNT or word in self.votes.get(word, ())

    def _segment(self, letters: str) -> str:
        """The likeliest words if each is a real word or is attested beside its neighbour."""
        display = self.breaker.restore(letters)
        words = split_words(display)
        attested = {w for pair in pairwise(words) if self.usage.sequences[pair] >= 3 for w in pair}
        is_abbreviation = all(len(word) <= 2 for word in words) and len(letters) <= 4
        for word in words:
            is_plural = self._is_word(re.sub("'?s$", "", word)) and len(word) > 3
            if not (self._is_word(word) or is_plural or (word in attested and not is_abbreviation)):
                return letters
        return display


def select_variants(listed: set[str], enumerated: set[str], displays: dict[str, str]) -> set[str]:
    """Select the forms that break an answer at other positions than its display form does.

    An `enumerated` form may only add breaks, since a grid also splits a long answer between slots.
    """
    variants = set()
    for form in listed | enumerated:
        if display := displays.get(extract_letters(form)):
            breaks, chosen = _find_breaks(form), _find_breaks(display)
            if breaks > chosen or (breaks and breaks != chosen and form in listed):
                variants.add(form)
    return variants


def _find_breaks(display: str) -> set[int]:
    return set(accumulate(len(extract_letters(word)) for word in re.split("[ -]", display)[:-1]))
