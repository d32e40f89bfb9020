"""Named entity detection in English prose, based on capitalization."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from headword.cloze.tokens import SENTENCE_ENDS, Span

WordRanks = Mapping[str, int]  # lower-case words, ranked by frequency
Run = tuple[int, int]  # of tokens

_MAX_COMMON_RANK = 3000
_MAX_NAME_LENGTH = 8  # tokens; a longer run of capitals is a headline
_MIN_HEADLINE_LENGTH = 4  # tokens
_BEFORE_SENTENCE_START = SENTENCE_ENDS | {'"', "'", ":", "(", "--", "-", "...", "*", ";", "["}


def _parse_word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PARTICLES = _parse_word_set("al el bin ibn de del della der den di da du dos la le van von")
FUNCTION_WORDS = _parse_word_set(
    """a an the this that these those he she it we they you his her its our their my your there
    here in on at by for from of to with as but and or nor so yet if when while after before since
    until although though because however meanwhile during despite between among about over under
    what who whom whose which where why how not no yes both each all some many most is was are were
    has have had do does did then now later earlier last also even still only just
    yesterday today"""
)
NEVER_NAMES = _parse_word_set(
    """i mr. mrs. ms. dr. prof. rev. gen. col. lt. sgt. capt. maj. adm. sen. rep. gov. mr mrs ms
    dr president vice prime minister secretary senator governor mayor chancellor premier ambassador
    judge attorney sheriff detective officer chief deputy director chairman chairwoman ceo professor
    doctor captain coach spokesman spokeswoman commissioner speaker foreign sir dame pope archbishop
    executive reviewer inspector councillor curator prosecutor analyst engineer chef
    superintendent treasurer tv a.m. p.m.
    monday tuesday wednesday thursday friday saturday sunday january february march
    july september october november december jan. feb. aug. sept. oct. nov. dec."""
)
_NAMES_OR_MONTHS = _parse_word_set("april may june august")
_WORDS_BEFORE_MONTH = {
    (word,) for word in _parse_word_set("in since until last next of early late this -")
}
_ARTICLES = {("al",), ("al", "-")}
_DEPARTMENTS = _parse_word_set("state defense defence general interior finance")


@dataclass
class Prose:
    text: str
    words: list[str]
    spans: list[Span]
    ranks: WordRanks

    def get_written(self, run: Run) -> str:
        return " ".join(self.text[self.spans[run[0]][0] : self.spans[run[1] - 1][1]].split())

    def get_key(self, run: Run) -> tuple[str, ...]:
        return tuple(self.words[run[0] : run[1]])

    def is_common(self, word: str) -> bool:
        rank = self.ranks.get(word)
        is_inflected = word.endswith(("s", "ing", "ed", "ly"))
        return rank is not None and (rank < _MAX_COMMON_RANK or is_inflected)

    def find_names(self) -> list[Run]:
        """A sentence-initial capital is ambiguous, so that word needs other evidence."""
        runs = [run for run in self._find_runs() if run[1] - run[0] <= _MAX_NAME_LENGTH]
        runs = [run for run in runs if run[0] not in self.headline_tokens] or runs
        inner = {self.get_key(run) for run in runs if not self._is_sentence_start(run[0])}
        inner |= {key[-1:] for key in inner} | {
            self.get_key((b - 1, b)) for a, b in runs if b - a > 1
        }
        lower = {
            word for position, word in enumerate(self.words) if not self._has_capital(position)
        }
        found = []
        for start, stop in runs:
            first, remainder = self.words[start], self.get_key((start + 1, stop))
            is_acronym = "." in first[:-1] or self.get_written((start, start + 1)).isupper()
            if first in FUNCTION_WORDS and (len(first) == 1 or not is_acronym):
                start += 1
            elif self._is_sentence_start(start) and self.get_key((start, stop)) not in inner:
                is_ordinary = first in lower or self.is_common(first)
                start += is_ordinary and (
                    len(remainder) != 1 or (remainder in inner and first in lower)
                )
            while start < stop and not self._has_capital(start) and self.words[start] != "al":
                start += 1
            if start < stop and not self._is_date(start, stop):
                found.append((start, stop))
        return found

    @cached_property
    def headline_tokens(self) -> set[int]:
        """A heading in title case has capitals that say nothing about names."""
        positions: set[int] = set()
        start = 0
        for stop, word in enumerate(self.words):
            if word not in SENTENCE_ENDS:
                continue
            if self.spans[stop][0] == self.spans[stop][1] and stop - start >= _MIN_HEADLINE_LENGTH:
                words = [n for n in range(start, stop) if self.words[n][0].isalpha()]
                is_title_case = all(
                    self._has_capital(n) or self.words[n] in FUNCTION_WORDS for n in words
                )
                has_common_word = any(
                    self._has_capital(n) and self.is_common(self.words[n]) for n in words
                )
                if is_title_case and has_common_word:
                    positions.update(range(start, stop))
            start = stop + 1
        return positions

    def _has_capital(self, position: int) -> bool:
        opening = self.text[slice(*self.spans[position])][:2]  # the second letter is for iPhone
        return opening != opening.lower()

    def _is_sentence_start(self, position: int) -> bool:
        return position == 0 or (self.words[position - 1] in _BEFORE_SENTENCE_START)

    def _is_date(self, start: int, stop: int) -> bool:
        if stop - start > 1 or self.words[start] not in _NAMES_OR_MONTHS:
            return False
        before, after = self.get_key((max(start - 1, 0), start)), self.get_key((stop, stop + 1))
        return (
            "".join(after).isdigit() or "".join(before).isdigit() or before in _WORDS_BEFORE_MONTH
        )

    def _is_part(self, position: int) -> bool:
        if position >= len(self.words) or not self._has_capital(position):
            return False
        word, before = self.words[position], self.get_key((max(position - 2, 0), position))
        in_a_title = word in _DEPARTMENTS and (
            not NEVER_NAMES.isdisjoint([*before, *self.get_key((position + 1, position + 2))])
        )
        return word not in NEVER_NAMES and word[0] not in "@'" and not in_a_title

    def _find_runs(self) -> Iterator[Run]:
        position = 0
        while position < len(self.words):
            if not self._is_part(position):
                position += 1
                continue
            start = position - next(
                (n for n in (2, 1) if self.get_key((position - n, position)) in _ARTICLES), 0
            )
            position += 1
            while step := self._find_continuation(position):
                position += step
            yield start, position

    def _find_continuation(self, position: int) -> int:
        """Return the number of tokens that continue the preceding name."""
        if position >= len(self.words):
            return 0
        word, gap = (
            self.words[position],
            self.text[self.spans[position - 1][1] : self.spans[position][0]],
        )
        if self._is_part(position):
            return word not in FUNCTION_WORDS and not ("\n" in gap and self.is_common(word))
        if word == "-" and not gap and position + 1 < len(self.words):
            after = self.words[position + 1]  # Myung-bak, but not Grammy-winning
            is_syllable = after.isalpha() and len(after) < 5 and after not in self.ranks
            return 2 * (self._is_part(position + 1) or is_syllable)
        if word in _PARTICLES and self.get_key((position + 1, position + 2)) == ("-",):
            return 3 * self._is_part(position + 2)
        joins = word in _PARTICLES or word == "&"
        joins |= word == "of" and self.is_common(self.words[position - 1])  # Bank of America
        return 2 * (joins and self._is_part(position + 1))
