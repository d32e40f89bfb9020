import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from headword.core.lexicon import Lexicon
from headword.core.text import normalize_clue
from headword.ranking.completion import PhraseIndex

WORDS = ["dogs", "bullet", "dust", "horses", "time", "Wind", "are we", "stitch", "nine", "hatch"]
LEXICON = Lexicon.from_words([*WORDS, "bite the bullet", "bite the dust", "time-out"])
PHRASES = (
    b"a stitch in time saves nine\nare we there yet\ngone with the wind\nhold one's horses\n"
    b"rain cats and dogs\n"
)
INDEX = PhraseIndex(LEXICON, np.zeros(len(LEXICON), np.float32), PHRASES)


def complete_blank(clue, length=None):
    found = INDEX.complete(normalize_clue(clue), length)
    return [LEXICON.displays[entry] for entry in found.entries[(-found.strength).argsort()]]


@pytest.mark.parametrize(
    ("clue", "length", "expected"),
    [
        ("Bite the ___", 6, ["bullet"]),
        ("Bite the ___ (die)", None, ["dust", "bullet"]),
        ("Raining cats and ___", 4, ["dogs"]),
        ("It's raining cats and _____!", None, ["dogs"]),
        ("Hold your ___!", None, ["horses"]),
        ('1939 film "Gone With the ___"', 4, ["wind"]),
        ("“___ there yet?”", 5, ["are we"]),
        ("A ___ in time", None, ["stitch"]),
        ("___-out", 4, ["time"]),
        ("Bite the hand", None, []),
        ("Chew the ___", 6, []),
        ("___ the ___", None, []),
        ("___", None, []),
    ],
)
def test_complete_finds_the_phrases_that_fit(clue, length, expected):
    assert sorted(complete_blank(clue, length)) == sorted(expected)


def test_whole_clue_match_is_stronger_than_a_partial_one():
    index = PhraseIndex(
        Lexicon.from_words(["cream", "age"]),
        np.zeros(2, np.float32),
        b"vanilla ice cream\nice age\n",
    )
    found = index.complete("vanilla ice _", None)
    assert found.strength[1] > found.strength[0] > 0


@given(st.text("ab_ \"():;-'time", max_size=25), st.none() | st.integers(1, 64))
def test_any_clue_gives_only_entries_of_the_length(clue, length):
    entries = INDEX.complete(normalize_clue(clue), length).entries
    assert length is None or set(LEXICON.lengths[entries]) <= {length}


def test_lexicon_without_phrases_completes_nothing():
    assert not len(
        PhraseIndex(Lexicon.from_words(["cat"]), np.zeros(1, np.float32), b"")
        .complete("a _", None)
        .entries
    )


def test_phrase_that_has_often_been_an_answer_is_stronger():
    prior = np.array([2 * (display == "bite the dust") for display in LEXICON.displays], np.float32)
    found = PhraseIndex(LEXICON, prior, PHRASES).complete("bite the _", None)
    assert [LEXICON.displays[entry] for entry in found.entries] == ["dust", "bullet"]
    assert found.phrase_prior.tolist() == [2, 0]
