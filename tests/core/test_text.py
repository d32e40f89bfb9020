import pytest
from hypothesis import given
from hypothesis import strategies as st

from headword.core.alphabet import SYMBOLS, decode_answer, encode_answer
from headword.core.lexicon import Lexicon, encode_words
from headword.core.text import (
    count_words,
    extract_letters,
    format_display,
    mask_answer,
    normalize_clue,
)


@pytest.mark.parametrize(
    ("answer", "display"),
    [
        (" Ice  Cream! ", "ice cream"),
        ("ice_cream", "ice cream"),
        ("Crème brû\xadlée", "creme brulee"),
        ("O’Clock", "o'clock"),
        ("X–ray", "x-ray"),
        ("U.S.A.", "usa"),
        ("-ism", "ism"),
        ("?", ""),
    ],
)
def test_format_display_normalizes_an_answer(answer, display):
    assert format_display(answer) == display


def test_normalize_clue_gives_lower_case_ascii():
    assert normalize_clue("“Ça  va\xa0_____?”\x1b") == '"ca va _?"'


@pytest.mark.parametrize(
    ("clue", "letters", "masked"),
    [
        ("a cat's toy, for a cat", "cat", "a _'s toy, for a _"),
        ("a category of bobcat", "cat", "a category of bobcat"),
        ("soft ice-cream", "icecream", "soft _"),
    ],
)
def test_mask_answer_replaces_only_whole_words(clue, letters, masked):
    assert mask_answer(clue, letters) == masked


@pytest.mark.parametrize("clue", ["nora's pet, _ dog", "nora 's pet , _ dog", "nora ' s pet , dog"])
def test_tokenising_does_not_change_the_word_count(clue):
    assert count_words(clue) == 3


@given(st.lists(st.text("ab1 -'é.", max_size=9)))
def test_answers_round_trip_through_the_alphabet_and_the_lexicon(answers):
    displays = [display for display in map(format_display, answers) if display]
    lexicon = Lexicon.from_words(displays)
    for entry, display in enumerate(lexicon.displays):
        symbols = encode_answer(display).split()
        assert set(symbols) <= set(SYMBOLS)
        assert decode_answer(encode_answer(display)) == display.replace("-", " ").replace("'", "")
        assert lexicon.find(encode_words([extract_letters(display)])) == [entry]
        assert lexicon.breaks[entry] == sum(
            (len(s) > 1) << position for position, s in enumerate(symbols)
        )
    assert len(lexicon) == len(set(map(extract_letters, displays)))
