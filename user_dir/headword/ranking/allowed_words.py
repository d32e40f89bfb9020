"""A user's list of the only answers allowed. It may hold words that the model has never seen."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from headword.core.arrays import Floats
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds
from headword.core.pattern import Pattern
from headword.decoding.constrained_decoder import ConstrainedDecoder
from headword.decoding.network import ANSWER_TEXT, EncodedClues, Network
from headword.ranking.first_stage import Unseen

_MAX_EXHAUSTIVE_UNSEEN = 400  # beyond this count, the decoder selects the words to encode
_UNSEEN_SHORTLIST_SIZE = 48
_UNSELECTED_PENALTY = 2.0  # nats
_SAMPLES, _ENCODE_BATCH_SIZE, _MAX_CACHE_SIZE = 256, 256, 50_000


class AllowedWords:
    def __init__(
        self,
        words: Lexicon,
        lexicon: Lexicon,
        network: Network,
        tokenize: Callable[[str], Sequence[int]],
    ) -> None:
        self.lexicon, self.network, self.tokenize = lexicon, network, tokenize
        entries = lexicon.find_ids(words)
        self._words, self._entries = words, entries
        self.allowed = np.zeros(len(lexicon), bool)
        self.allowed[entries[entries != ABSENT]] = True
        self.unseen = words.select_subset(np.flatnonzero(entries == ABSENT))
        self.unseen.adopt_break_evidence(lexicon)
        self._decoder = ConstrainedDecoder(network, self.unseen, "lexicon")
        self.unseen_matching = lru_cache(maxsize=64)(self.unseen.find_matching)
        self._vectors: dict[int, Floats] = {}

    def find_known(self, pattern: Pattern) -> LexiconIds:
        """Return the listed entries that match, by the model's word breaks or by the list's."""
        entries = self.lexicon.find_matching(pattern)
        if pattern.breaks or pattern.words:
            listed = self._words.find_matching(pattern)
            known = self._entries[listed[pattern.accepts_breaks(self._words.breaks[listed])]]
            entries = np.union1d(entries, known[known != ABSENT])
        return entries[self.allowed[entries]]

    def select_candidates(
        self, encoded: EncodedClues, patterns: Sequence[Pattern], vectors: Floats
    ) -> list[Unseen | None]:
        """Select the unseen words to rank for each clue of a batch."""
        matching = [self.unseen_matching(pattern) for pattern in patterns]
        scored = list(matching)
        if rows := [row for row, ids in enumerate(matching) if len(ids) > _MAX_EXHAUSTIVE_UNSEEN]:
            selected_patterns = [patterns[row] for row in rows]
            picks = self._decoder.decode(
                encoded, np.array(rows), selected_patterns, _UNSEEN_SHORTLIST_SIZE
            )
            for row, picked in zip(rows, picks, strict=True):
                scored[row] = self.unseen.find(picked.letters)
        if not len(requested := np.unique(np.concatenate(scored))):
            return [None] * len(scored)
        table = self.get_vectors(requested)
        return [
            self._build_unseen(entries, chosen, table[requested.searchsorted(chosen)] @ vector)
            for entries, chosen, vector in zip(matching, scored, vectors, strict=True)
        ]

    def _build_unseen(
        self, entries: LexiconIds, scored: LexiconIds, logits: Floats
    ) -> Unseen | None:
        """The words that the decoder did not select rank below those that it did."""
        if not len(scored):
            return None
        all_logits = np.full(len(entries), logits.min() - _UNSELECTED_PENALTY, np.float32)
        all_logits[entries.searchsorted(scored)] = logits
        return Unseen(self.unseen.get_letters(entries), all_logits)

    def get_vectors(self, entries: LexiconIds) -> Floats:
        """Estimate the vectors that training would have given these unseen words."""
        if len(self._vectors) > _MAX_CACHE_SIZE + len(entries):
            self._vectors = {}
        kept = self._vectors  # another thread may replace it
        if new := [entry for entry in entries.tolist() if entry not in kept]:
            slope, offset = self._text_to_answer
            read = self._encode_words([self.unseen.displays[entry] for entry in new])
            kept.update(zip(new, slope * read + offset, strict=True))
        return np.stack([kept[entry] for entry in entries.tolist()])

    @cached_property
    def _text_to_answer(self) -> tuple[float, Floats]:
        """The linear map from a known answer's encoded text to its trained vector."""
        length = int(self.lexicon.lengths[len(self.lexicon) // 2])
        span = self.lexicon.get_length_range(length)
        entries = np.arange(span.start, span.stop, -(-(span.stop - span.start) // _SAMPLES))
        read = self._encode_words([self.lexicon.displays[entry] for entry in entries])
        axes = np.eye(read.shape[1], dtype=np.float32)
        trained = self.network.score_answers(axes, length).T[entries - span.start]
        spread = read - read.mean(0)
        slope = float((spread * trained).sum() / ((spread**2).sum() + 1e-6))
        return slope, trained.mean(0) - slope * read.mean(0)

    def _encode_words(self, texts: Sequence[str]) -> Floats:
        parts = (
            texts[position : position + _ENCODE_BATCH_SIZE]
            for position in range(0, len(texts), _ENCODE_BATCH_SIZE)
        )
        tokens = ([*map(self.tokenize, part)] for part in parts)
        return np.vstack([self.network.encode(t, [ANSWER_TEXT] * len(t)).vectors for t in tokens])
