"""List the words that match a pattern, for a query with no clue."""

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats, log_sum_exp
from headword.core.lexicon import ABSENT, Lexicon
from headword.core.pattern import Pattern
from headword.decoding.hypotheses import Hypotheses
from headword.io.word_lists import WordList

_PRIOR_WEIGHT = 2.25
_OTHER_BREAKS_PENALTY = 4.0  # nats, for an entry that only splits into the pattern's words
_SCORE_WEIGHT = 4.0  # nats between a list's lowest score and its highest


class MatchLister:
    """The order is by the list's scores, if it has any, and then by use in training."""

    def __init__(self, lexicon: Lexicon, prior: Floats | None, words: WordList | None) -> None:
        self._lexicon, self._words = lexicon, words
        self._prior = np.zeros(len(lexicon), np.float32) if prior is None else prior

    def list_matches(self, pattern: Pattern) -> Hypotheses:
        """Return every match, best first."""
        source = self._words.lexicon if self._words else self._lexicon
        entries = source.find_matching(pattern)
        letters = source.get_letters(entries)
        known = self._lexicon.find(letters) if self._words else entries
        logits = np.where(known == ABSENT, -1, _PRIOR_WEIGHT * self._prior[known])
        if pattern.breaks:
            is_attested = pattern.accepts_breaks(source.breaks[entries])
            logits -= _OTHER_BREAKS_PENALTY * ~(is_attested | source.has_variant(letters, pattern))
        keys: list[NDArray[np.floating]] = [-logits]
        if self._words and self._words.scores is not None:
            keys.append(-self._words.scores[entries])
            logits = _SCORE_WEIGHT * self._words.normalized_scores[entries]
        scores = (logits - log_sum_exp(logits)).astype(np.float32)
        matches = Hypotheses(letters, scores, np.zeros(len(entries), np.uint64), known)
        return matches.take(np.lexsort(keys))
