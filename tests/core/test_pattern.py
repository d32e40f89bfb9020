import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from headword import HeadwordError
from headword.core.lexicon import Lexicon
from headword.core.pattern import parse_pattern
from headword.core.query import parse_query

WORDS = "a,cat,cot,cut,hot,dog,clove,crane,hotdog,ice cream,x-ray,sherbets,r2d2,listen,silent"
LEXICON = Lexicon.from_words(WORDS.split(","))


def find_matches(pattern):
    return {LEXICON.displays[entry] for entry in LEXICON.find_matching(pattern)}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("c???e", "clove,crane"),
        ("C._?E", "clove,crane"),
        ("c _ _ _ e", "clove,crane"),
        ("c*", "cat,cot,cut,clove,crane"),
        ("*o*e", "clove"),
        ("#@#", "cat,cot,cut,hot,dog"),
        ("c[ao]t", "cat,cot"),
        ("c[l-p]t", "cot"),
        ("c[^ao]t", "cut"),
        ("4", "x-ray,r2d2"),
        ("(1 letter)", "a"),
        ("(5 letters)", "clove,crane"),
        ("3,5", "ice cream"),
        ("(3 5)", "ice cream"),
        ("??? ?????", "ice cream"),
        ("1-3", "x-ray"),
        ("3,3", "hotdog"),
        ("(8, 2 words)", "ice cream"),
        ("c* (3)", "cat,cot,cut"),
        ("r2d?", "r2d2"),
        ("?" * 64, ""),
    ],
)
def test_pattern_syntax_selects_the_expected_words(pattern, expected):
    assert find_matches(parse_pattern(pattern)) == set(filter(None, expected.split(",")))


@pytest.mark.parametrize(
    "pattern",
    [
        "[z-a]",
        "[ab",
        "[]",
        "a$",
        "0",
        "65",
        "3,0",
        "?" * 65,
        "(2, 3 words)",
        "(x)",
        "-3",
        "*" * 1001,
    ],
)
def test_impossible_patterns_are_refused(pattern):
    with pytest.raises(HeadwordError, match="pattern"):
        parse_pattern(pattern)


@pytest.mark.parametrize(
    ("typed", "pattern", "clue", "length"),
    [
        ("Garlic unit (5)", None, "garlic unit", 5),
        ("Garlic unit (5)", "c*", "garlic unit", 5),
        ("Dessert (3, 5)", None, "dessert", 8),
        ("Film (1969)", None, "film (1969)", None),
        ("War (1939-45)", "4", "war (1939-45)", 4),
        ("What: ___?", None, "what: _?", None),
        ("(5) at the start", None, "(5) at the start", None),
        ("?", None, "?", None),
        ("", "c???e", "", 5),
    ],
)
def test_parse_query_takes_only_a_trailing_enumeration(typed, pattern, clue, length):
    query = parse_query(typed, pattern)
    assert (query.clue, query.pattern.length) == (clue, length)


@pytest.mark.parametrize(
    ("clue", "pattern", "cause"),
    [
        ("Garlic unit (5)", "c???", "enumeration says 5"),
        ("Garlic unit (3)", "cl*ve", "more letters than the length"),
        ("Dessert (3,5)", "4,4", "break the words differently"),
        ("Garlic unit (0)", None, "at least one letter"),
        (" ", None, "empty"),
        ("a" * 2001, None, "limit is 2,000"),
    ],
)
def test_bad_queries_name_the_cause(clue, pattern, cause):
    with pytest.raises(HeadwordError, match=cause):
        parse_query(clue, pattern)


@pytest.mark.parametrize(
    "clue", ["Silent (anag) (6)", "Hear — si lent (anag)", "silent (anag.) - hear"]
)
def test_anagram_is_not_its_own_answer(clue):
    assert find_matches(parse_query(clue).pattern) == {"listen"}


ALL_SHORT = ["".join(word) for size in range(1, 7) for word in product("abc", repeat=size)]
ALL_SHORT_LEXICON = Lexicon.from_words(ALL_SHORT)
AS_REGEX = {"a": "a", "b": "b", "?": ".", "*": ".*", "@": "a", "#": "[bc]", "[^b]": "[ac]"}


@given(st.lists(st.sampled_from(list(AS_REGEX)), min_size=1, max_size=6), st.integers(0, 6))
def test_matching_agrees_with_regular_expressions(elements, length):
    regex = "".join(map(AS_REGEX.get, elements))
    expected = [w for w in ALL_SHORT if re.fullmatch(regex, w) and length in (0, len(w))]
    try:
        pattern = parse_pattern("".join(elements) + (f"({length})" if length else ""))
    except HeadwordError:
        assert not expected
    else:
        assert [ALL_SHORT[entry] for entry in ALL_SHORT_LEXICON.find_matching(pattern)] == expected


@given(st.text("ab19?*[]^-,() wordslet\t²é", max_size=14), st.text("ab19?*[]^-,() @#", max_size=9))
def test_any_text_is_parsed_or_refused(clue, pattern):
    try:
        shape = parse_query(clue, pattern).pattern
    except HeadwordError as error:
        assert "\n" not in str(error)
    else:
        assert all(shape.length in (None, LEXICON.lengths[e]) for e in LEXICON.find_matching(shape))
