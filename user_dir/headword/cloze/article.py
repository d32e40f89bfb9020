"""An article of ordinary prose, split into sentences, with its names linked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from headword.cloze.linking import Linker
from headword.cloze.names import Prose, Run, WordRanks
from headword.cloze.spans import CandidateSpan, find_spans
from headword.cloze.tokens import SENTENCE_ENDS, tokenize
from headword.cloze.vocabulary import compute_rarity, stem_word
from headword.core.arrays import Floats, Integers

MAX_SENTENCE_TOKENS = 120
get_stem = lru_cache(maxsize=2**16)(stem_word)


class Article:
    def __init__(self, text: str, ranks: WordRanks) -> None:
        self.prose = prose = Prose(text, *tokenize(text), ranks)
        runs = prose.find_names()
        self.linker = Linker(prose, runs)
        self.entities = dict(zip(runs, self.linker.entities, strict=True))
        self._names = {run[0]: run for run in runs}

    @cached_property
    def stems(self) -> list[str]:
        return list(map(get_stem, self.prose.words))

    @cached_property
    def sentences(self) -> list[Run]:
        return list(_split_sentences(self.prose.words))

    def find_spans(self, sentences: Iterable[int]) -> list[CandidateSpan]:
        runs = map(self.sentences.__getitem__, sentences)
        return [span for run in runs for span in find_spans(self.prose, self._names, run)]

    def get_identity(self, span: CandidateSpan) -> int | tuple[str, ...]:
        """Mentions of one answer have one identity: a name's entity, or else their stems."""
        return self.entities.get(span[:2], tuple(self.stems[span.start : span.stop]))

    @cached_property
    def sentence_indices(self) -> Integers:
        """[token]"""
        sizes = [stop - start for start, stop in self.sentences]
        return np.repeat(np.arange(len(sizes)), sizes)

    def compute_rarity(self, words: Iterable[str]) -> Floats:
        """From 0 to 1."""
        ranks = [self.prose.ranks.get(word, np.inf) for word in words]
        return compute_rarity(np.array(ranks, np.float32))

    def compute_overlaps(self, query: Sequence[str]) -> Floats:
        """[sentence]: the weighted share of the query's words that it has."""
        stems, found = list(map(get_stem, query)), self._sentence_stems
        counts = Counter(stem for sentence in found for stem in sentence.intersection(stems))
        weights = self.compute_rarity(query) / np.array([counts[s] or 1 for s in stems]) ** 0.4
        has_word = np.array([[stem in sentence for stem in stems] for sentence in found])
        overlaps: Floats = (has_word @ weights / weights.sum()).astype(np.float32)
        return overlaps

    @cached_property
    def _sentence_stems(self) -> list[set[str]]:
        return [set(self.stems[start:stop]) for start, stop in self.sentences]


def _split_sentences(words: Sequence[str]) -> Iterator[Run]:
    ends = {position for position, word in enumerate(words, 1) if word in SENTENCE_ENDS}
    for start, stop in pairwise(sorted({0, *ends, len(words)})):
        yield from pairwise([*range(start, stop, MAX_SENTENCE_TOKENS), stop])
