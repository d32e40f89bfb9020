import random

import numpy as np
import pytest

from headword.core.lexicon import ABSENT, Lexicon, encode_words


@pytest.mark.parametrize("seed", range(5))
def test_lookups_equal_those_of_a_list(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("ab0", k=rng.choice([1, 2, 3, 8, 9, 63, 64]))) for _ in range(200)]
    words = sorted(sorted(set(texts[:100])), key=len)
    lexicon = Lexicon.from_words(f"{word[0].upper()} {word[1:]}".strip() for word in words)
    requested = [*texts, "", words[-1] + "a", words[-1] * 3]
    expected = [words.index(text) if text in words else ABSENT for text in requested]
    assert lexicon.find(encode_words(requested)).tolist() == expected

    entries = rng.choices(range(len(words)), k=50)
    assert lexicon.get_letters(np.array(entries)).astype(str).tolist() == [
        words[n] for n in entries
    ]
    assert [*map(lexicon.get_cased_display, range(len(words)))] == lexicon.cased_displays


def test_empty_lexicon_finds_nothing():
    lexicon = Lexicon.from_words([])
    assert lexicon.find(encode_words(["", "a"])).tolist() == [ABSENT, ABSENT]
    assert not len(lexicon.find(encode_words([])))
    assert not len(lexicon.get_letters(np.zeros(0, np.int64)))
