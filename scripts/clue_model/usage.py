"""How often the corpora's running text uses each word, word pair and phrase."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

from headword.core.text import normalize_text

_WORD = re.compile(r"[a-z0-9]+(?:'[a-z]{1,2}\b)?")
# After a lower-case word, a capital is the word's own and not that of a sentence or a title.
_CASED_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z]+\b(?!')")


def split_words(display: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(display))


class Usage:
    def __init__(self, texts: Iterable[str], phrases: Collection[str]) -> None:
        """Of sequences longer than two words, only `phrases` are counted."""
        self.words, self.cased_words = Counter[str](), Counter[str]()
        self.sequences = Counter[tuple[str, ...]]()
        long_phrases = {words for phrase in phrases if len(words := split_words(phrase)) > 2}
        sizes_by_prefix: dict[tuple[str, ...], set[int]] = {}
        for words in long_phrases:
            sizes_by_prefix.setdefault(words[:2], set()).add(len(words))
        for text in texts:
            words = split_words(normalize_text(text))
            pairs = list(pairwise(words))
            self.words.update(words)
            self.sequences.update(pairs)
            self.cased_words.update(_CASED_WORD.findall(text))
            for start, pair in enumerate(pairs):
                for size in sizes_by_prefix.get(pair, ()):
                    if len(run := words[start : start + size]) == size and run in long_phrases:
                        self.sequences[run] += 1

    def get_count(self, display: str) -> int:
        words = split_words(display)
        return self.words[words[0]] if len(words) == 1 else self.sequences[words]

    def get_min_word_count(self, display: str) -> int:
        return min((self.words[word] for word in split_words(display)), default=0)

    def find_commonest_split(self, letters: str) -> tuple[str, str]:
        splits = [(letters[:index], letters[index:]) for index in range(1, len(letters))]
        return max(splits, key=self.sequences.__getitem__, default=("", ""))
