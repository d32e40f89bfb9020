"""Meanings, lists for descriptions, relations and the slur filter, with the shipped model."""

import math

import numpy as np
import pytest

from headword import HeadwordError, Solver
from headword.core.lexicon import encode_words
from headword.core.parts_of_speech import infer_part_of_speech
from headword.core.query import parse_query
from headword.core.text import extract_letters
from headword.io.dictionary import DICTIONARY_PATH, WordFlag, get_dictionary
from headword.ranking.slurs import is_slur

from commands import get_words, run_command


@pytest.mark.parametrize(
    ("clue", "word", "part_of_speech", "text"),
    [
        ("the land beside a river", "bank", "noun", "slop"),
        ("a business that holds deposits and lends money", "bank", "noun", "financial"),
        ("to tilt an aircraft sideways in a turn", "bank", "verb", "tip"),
        ("small rodents", "mice", "noun", "rodents"),
    ],
)
def test_meaning_is_the_sense_that_fits_the_clue(solver, clue, word, part_of_speech, text):
    [found] = solver.solve(clue, word, meanings=True)
    assert found.meaning.part_of_speech == part_of_speech
    assert text in found.meaning.definition
    assert found.meaning.base_form == {"mice": "mouse"}.get(word)


def test_model_written_definition_is_labelled(solver):
    assert "model-written" in solver.define("skort")[0].source
    assert solver.define("C++") == solver.define("not able") == []


def test_dictionary_is_small_and_a_clue_does_not_open_it():
    assert DICTIONARY_PATH.stat().st_size <= 10e6
    program = (
        "import sys, headword; sys.addaudithook(lambda event, a: event == 'open' and print(a[0]));"
        "headword.Solver().solve('Garlic unit', 5)"
    )
    opened = run_command("python", "-c", program).stdout
    assert "lexicon.txt" in opened
    assert DICTIONARY_PATH.name not in opened


@pytest.mark.parametrize("pos", ["noun", "verb", "adjective", "adverb"])
def test_pos_filters_the_answers_and_their_meanings(solver, pos):
    answers = solver.solve("moving fast", n=30, pos=pos, meanings=True)
    assert [found.meaning.part_of_speech for found in answers] == [pos] * 30


@pytest.mark.parametrize(
    ("word", "definition", "expected"),
    [
        ("snorfle", "To sneeze while laughing", "verb"),
        ("zibbly", "in a careless way", "adverb"),
        ("zibbous", "having no handle", "adjective"),
        ("zibbing", "making a noise", "noun"),
        ("zib", "(adjective) sour", "adjective"),
    ],
)
def test_part_of_speech_is_inferred_from_the_wording(word, definition, expected):
    assert infer_part_of_speech(word, definition) == expected


@pytest.mark.parametrize(
    "clue", ["secretly listen to a conversation", "the smell of rain", "to put off doing something"]
)
def test_description_lists_distinct_words_with_no_echo(solver, clue):
    answers = solver.solve(clue, n=100)
    letters, dictionary = encode_words(map(extract_letters, get_words(answers))), get_dictionary()
    lemmas = dictionary.find_lemmas(letters)
    assert len(np.unique(lemmas)) == 100
    assert not np.isin(lemmas[:10], dictionary.find_lemmas(encode_words(clue.split()))).any()
    assert not (dictionary.get_flags(letters[:10]) & WordFlag.CROSSWORD_ONLY.value).any()
    assert sum(found.probability for found in answers) <= 1
    assert solver.solve(clue, n=5) == answers[:5]


def test_inflections_keep_their_rows_under_a_length_or_a_bare_pattern(solver):
    assert {"eavesdrop", "eavesdrops"} <= set(get_words(solver.solve("", "eavesd*")))
    assert get_words(solver.solve("Listens in secretly", 10))[0] == "eavesdrops"


@pytest.mark.parametrize(
    "template",
    [
        "What do you call {}?",
        "what's the word for {}",
        "a word that means {}",
        "What is {} called?",
    ],
)
def test_question_frame_does_not_change_the_query(template):
    assert parse_query(template.format("a baby goat")) == parse_query("a baby goat")
    assert "baby goat" in (clue := parse_query(template.format("a baby goat"), "3").clue)
    assert clue != "a baby goat"  # with a length it is a crossword clue, and is left alone


@pytest.mark.parametrize(
    ("word", "antonyms"),
    [
        ("generous", {"stingy", "ungenerous"}),
        ("huge", {"small", "little", "tiny"}),
        ("arrive", {"leave"}),
    ],
)
def test_opposite_gives_an_antonym(solver, word, antonyms):
    assert get_words(solver.solve(f"the opposite of {word}"))[0] in antonyms
    assert antonyms & set(get_words(solver.solve(antonym_of=word)))


def test_synonyms_and_topics(solver):
    assert set(get_words(solver.solve(synonym_of="sofa"))) == {"couch", "lounge"}
    assert solver.solve(synonym_of="zzqx") == []
    music, baseball = (
        get_words(solver.solve("pitch", topics=t, n=3)) for t in ("music", ["baseball"])
    )
    assert {"tone", "key", "tune"} & set(music)
    assert {"hurl", "throw", "toss"} & set(baseball)


def test_pattern_alone_lists_every_match(solver):
    answers = solver.solve("", "?????", n=None)
    assert 10_000 < len(set(get_words(answers))) == answers.match_count - answers.withheld_count
    assert solver.solve("", "?????") == answers[:10]


def test_long_word_list_loses_no_match():
    words = [f"zq{a}{b}x" for a in "abcdefghijklmnopqrstuvwxyz" for b in "abcdefghijklmnopqrst"]
    assert set(get_words(Solver(words=words).solve("Pet", 5, n=1000))) == set(words)


def test_missing_values_of_a_data_frame(solver):
    rows = [("Garlic unit", 5.0), ("Garlic unit (5)", math.nan), None, (math.nan, None), (42, 8)]
    first, second, *refused, number = solver.solve_many(rows)
    assert first[0].answer == second[0].answer == "clove"
    assert [type(result) for result in refused] == [HeadwordError] * 2
    assert len(number) == 10


@pytest.mark.parametrize(
    ("clue", "pattern", "word"),
    [
        ("Rio ___ (Amazon tributary)", "n?gro", "negro"),
        ("Bundle of sticks", "f?gg?t", "faggot"),
        ("___ Valley, site of the 1960 Winter Olympics", "sq???", "squaw"),
        ("Narrow opening in a wall", "ch??k", "chink"),
    ],
)
def test_innocent_sense_is_offered_and_the_slur_is_counted(solver, clue, pattern, word):
    assert get_words(solver.solve(clue, pattern))[0].lower() == word
    answers = solver.solve("Offensive word for a person", pattern, 50)
    assert word not in map(str.lower, get_words(answers))
    assert answers.withheld_count >= 1
    assert sum(found.probability for found in answers) + answers.withheld_probability < 1.001


@pytest.mark.parametrize("arch", ["gloss2char_lstm", "gloss2head"])
def test_withheld_answer_is_replaced_unless_slurs_are_allowed(exported, arch):
    clue = "Offensive slang for a cigarette (3)"
    answers = Solver(exported(arch)).solve(clue, n=5)
    assert (len(set(get_words(answers)) - {"fag"}), answers.withheld_count) == (5, 1)
    assert "fag" in get_words(Solver(exported(arch), allow_slurs=True).solve(clue, n=5))


@pytest.mark.parametrize(
    "word", ["snigger", "niggardly", "doo-wop", "spick and span", "japan", "spices"]
)
def test_is_slur_accepts_words_that_only_resemble_one(word):
    assert not is_slur(word)
