import numpy as np
import pytest

from headword.core.arrays import log_sum_exp
from headword.core.lexicon import Lexicon
from headword.ranking.completion import NO_COMPLETIONS
from headword.ranking.first_stage import HEAD_WEIGHT, SHORTLIST, FirstStageRetriever


@pytest.mark.parametrize(("size", "tolerance"), [(5000, 1e-4), (300_000, 0.03)])
@pytest.mark.parametrize("step", [1, 7])
def test_shortlist_is_exact_and_its_totals_match_full_sums(size, tolerance, step):
    lexicon = Lexicon.from_words(f"{number:06}" for number in range(size))
    logits = np.random.default_rng(0).normal(0, 2, size).astype(np.float32)
    entries, scores = np.arange(0, size, step), HEAD_WEIGHT * logits
    retriever = FirstStageRetriever(lexicon, slice(0, size), logits, [], NO_COMPLETIONS)
    found = retriever.build_shortlist(entries, None, 10)

    best, others = np.split(entries[np.argsort(-logits[entries])], [SHORTLIST])
    assert found.candidates.entries.tolist() == best.tolist()
    total = log_sum_exp(scores)
    assert found.candidates.first == pytest.approx(scores[best] - total, abs=tolerance)
    assert found.candidates.head == pytest.approx(logits[best] - log_sum_exp(logits), abs=tolerance)
    assert found.rest == pytest.approx(log_sum_exp(scores[others]) - total, abs=tolerance)
