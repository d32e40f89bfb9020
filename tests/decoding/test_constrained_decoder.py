"""Search against a decoder whose probabilities are a fixed random function of the prefix."""

import math
import re
from functools import cache
from itertools import product
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headword.core.alphabet import AFTER_BREAK, END, JOINED, LETTERS, SYMBOLS
from headword.core.arrays import select_top_indices
from headword.core.lexicon import Lexicon
from headword.core.query import Query, parse_query
from headword.decoding.constrained_decoder import ConstrainedDecoder

PENALTY = 1.5
WORDS = ["".join(w) for size in range(1, 5) for w in product("abc", repeat=size)]
REGEXES = {
    "[abc][abc][abc]": "...",
    "a[bc]": "a[bc]",
    "[a-c]b[a-c][ac]": ".b.[ac]",
    "[abc]": ".",
}


@cache
def draw_probabilities(clue, prefix):
    weights = np.random.default_rng(crc32(f"{clue} {prefix}".encode())).random(len(SYMBOLS)) ** 4
    weights[END] = 4
    return (weights / weights.sum()).astype(np.float32)


def compute_log_probability(clue, word, ended):
    total = math.log(draw_probabilities(clue, word)[END]) if ended else 0
    for position, letter in enumerate(word):
        step, code = draw_probabilities(clue, word[:position]), LETTERS.index(letter)
        total += math.log(step[JOINED][code] + step[AFTER_BREAK][code])
    return total


class RandomDecoder:
    def encode(self, clues, answer_lengths):
        self.names = [clue[0] for clue in clues]
        return self

    def step(self, state, clues, parents, symbols, remaining):
        prefixes = [
            ["" if state is None else state[p] + SYMBOLS[s] for p, s in zip(*row, strict=True)]
            for row in zip(parents, symbols, strict=True)
        ]
        rows = zip(clues, prefixes, strict=True)
        result = np.array([[draw_probabilities(self.names[c], p) for p in row] for c, row in rows])
        return result, [prefix for row in prefixes for prefix in row]


def run_search(words, mode, patterns, beam, first_clue=0):
    decoder = ConstrainedDecoder(RandomDecoder(), Lexicon.from_words(words), mode, PENALTY, beam)
    queries = [parse_query("clue", pattern) for pattern in patterns]
    tokens = [[first_clue + row] for row in range(len(queries))]
    return [dict(found.items()) for found in decoder.predict(queries, tokens, beam)]


word_sets = st.sets(st.sampled_from(WORDS), min_size=1, max_size=40)
modes = st.sampled_from(["both", "lexicon", "open", "exact"])


@settings(max_examples=40)
@given(word_sets, modes, st.lists(st.sampled_from(list(REGEXES)), min_size=1, max_size=4))
def test_wide_beam_equals_brute_force(words, mode, patterns):
    for clue, found in enumerate(run_search(words, mode, patterns, 100)):
        expected = {
            word: compute_log_probability(clue, word, False)
            - PENALTY * (mode == "both" and word not in words)
            for word in (WORDS if mode in ("both", "open") else words)
            if re.fullmatch(REGEXES[patterns[clue]], word)
        }
        assert found == pytest.approx(expected, abs=1e-4)
        assert list(found.values()) == sorted(found.values(), reverse=True)


@settings(max_examples=30)
@given(word_sets, st.sampled_from(["lexicon", "exact"]))
def test_wide_beam_equals_brute_force_with_no_length(words, mode):
    [found] = run_search(words, mode, ["*"], 100)
    assert found == pytest.approx({w: compute_log_probability(0, w, True) for w in words}, abs=1e-4)


def test_with_no_length_an_unknown_word_is_penalised_once():
    words = {"ab", "abca", "c"}
    [found] = run_search(words, "both", ["*"], 60)
    expected = {w: compute_log_probability(0, w, True) - PENALTY * (w not in words) for w in found}
    assert "a" in found
    assert found == pytest.approx(expected, abs=1e-4)


PATTERNS = {
    "*": ".+",
    "5": ".{5}",
    "2,2": ".{4}",
    "a*": "a.*",
    "*zq": ".*zq",
    "*a*b*(4)": "(?=.{4}$).*a.*b.*",
    "@#?": "[aeiou][^aeiou0-9].",
    "*z(64)": ".{63}z",
}


@settings(max_examples=25)
@given(
    word_sets,
    modes,
    st.lists(st.sampled_from(list(PATTERNS)), min_size=1, max_size=3),
    st.integers(1, 6),
)
def test_answers_match_their_pattern_in_a_mixed_batch(words, mode, patterns, beam):
    for clue, found in enumerate(run_search(words, mode, patterns, beam)):
        assert all(re.fullmatch(PATTERNS[patterns[clue]], word) for word in found)
        assert len(found) == beam or mode in ("lexicon", "exact")
        assert [found] == run_search(words, mode, [patterns[clue]], beam, clue)


def test_beam_is_not_capped_by_the_alphabet():
    [found] = run_search({"abc"}, "open", ["3"], 3000)
    assert len(found) == 3000


def test_exact_scoring_covers_a_lexicon_wider_than_one_block():
    words = {"".join(word) for word in product("abcdefghijklmn", repeat=3)}
    [found] = run_search(words, "exact", ["3"], len(words))
    assert found == pytest.approx(
        {w: compute_log_probability(0, w, False) for w in words}, abs=1e-4
    )


@pytest.mark.parametrize(
    ("pattern", "shape"),
    [("2,3", r"\w\w \w{3}"), ("1-2", r"\w-\w\w"), ("(6, 3 words)", r"\w+ \w+ \w+")],
)
def test_word_breaks_follow_the_enumeration(pattern, shape):
    lexicon, query = Lexicon.from_words(["abc", "ab cab"]), parse_query("clue", pattern)
    [found] = ConstrainedDecoder(RandomDecoder(), lexicon).predict([query], [[0]], 20)
    displays = found.format_displays(lexicon, query.pattern)
    assert len(displays) == 20
    assert all(re.fullmatch(shape, display) for display in displays)


def test_open_search_rearranges_an_anagram():
    queries = [parse_query("abb (anag)"), Query("clue")]
    found, other = ConstrainedDecoder(RandomDecoder(), Lexicon.from_words(["a"])).predict(
        queries, [[0], [1]], 9
    )
    assert set(dict(found.items())) == {"bab", "bba"}
    assert len(other) == 9


@given(st.integers(0, 5000), st.integers(0, 60), st.integers(1, 10_000))
def test_select_top_indices_equals_a_full_sort(size, count, distinct):
    scores = np.random.default_rng(size).integers(distinct, size=size).astype(np.float32)
    assert (
        scores[select_top_indices(scores, count)].tolist() == sorted(scores, reverse=True)[:count]
    )
