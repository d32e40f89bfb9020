from fnmatch import fnmatchcase
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from headword import HeadwordError
from headword.core.lexicon import Lexicon
from headword.core.query import parse_query
from headword.core.spelling import parse_spelling

WORDS = (
    "yeast,steady,sassy,by far,bass,bare,brit e,scream,ice cream,cold-cream,007,"
    "42,listen,silent,lets in,inlet,banana,cream tea"
)
LEXICON = Lexicon.from_words(WORDS.split(","))
PHRASES = Lexicon.from_words(
    text
    for size in range(1, 6)
    for parts in product("ab ", repeat=size)
    if (text := " ".join("".join(parts).split()))
)


def find_matches(pattern, lexicon=LEXICON):
    return {lexicon.displays[entry] for entry in lexicon.find_matching(pattern)}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("?????,*y*", "yeast,sassy"),
        ("b???-e", "bass"),
        ("* cream", "ice cream,cold-cream"),
        ("**cream**", "ice cream,cold-cream,cream tea"),
        ("007", "007"),
        ("42", "42"),
        ("5", ""),
        ("Ice-Cream", "ice cream"),
        ("//tinsel", "listen,silent,lets in"),
        ("s//tinel", "silent"),
        ("//stil//en", "listen"),
        ("//ten??", "inlet"),
        ("*+ban", "banana"),
        ("[s-t]*y (5)", "sassy"),
    ],
)
def test_onelook_pattern_selects_the_expected_words(pattern, expected):
    assert find_matches(parse_spelling(pattern)) == set(filter(None, expected.split(",")))


@pytest.mark.parametrize("pattern", ["//tinsel", "* cream", "?????,*y*", "*+ban"])
def test_crossword_pattern_takes_the_forms_that_are_not_its_own(pattern):
    assert parse_query("", pattern).pattern == parse_spelling(pattern)


@given(st.text("ab* ", min_size=1, max_size=6).map(lambda text: " ".join(text.split())))
def test_stars_and_spaces_match_as_a_glob_does(pattern):
    if pattern and not (pattern.startswith("**") and pattern.endswith("**")):
        expected = {text for text in PHRASES.displays if fnmatchcase(text, pattern)}
        assert find_matches(parse_spelling(pattern), PHRASES) == expected


@given(st.text("ab1?*/+-, []()@", max_size=10))
def test_any_pattern_is_matched_or_refused(pattern):
    try:
        assert find_matches(parse_spelling(pattern)) <= set(LEXICON.displays)
    except HeadwordError as error:
        assert "pattern" in str(error)
