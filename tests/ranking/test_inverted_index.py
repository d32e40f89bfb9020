import numpy as np

from headword.core.lexicon import Lexicon
from headword.io.pairs import Pair
from headword.ranking.inverted_index import ClueTerms, InvertedIndex

LEXICON = Lexicon.from_words(["cat", "dog", "lion"])
PAIRS = [
    Pair("pet that purrs", "cat", 4, 0),
    Pair("barking pets", "dog", 1, 1),
    Pair("pride member", "lion", 1, 0),
]


def test_index_finds_words_and_phrases_and_stores_no_text(tmp_path):
    InvertedIndex.from_pairs(PAIRS, LEXICON).save(tmp_path)
    inverted_index, entries = InvertedIndex.load(tmp_path), np.arange(3)

    pet = inverted_index.find_answers(*ClueTerms.from_clues("the pet").terms)
    assert pet.entries.tolist() == [0, 1]
    assert pet.weights[0] > pet.weights[1]
    assert not inverted_index.find_answers(*ClueTerms.from_clues("zebra").terms).total

    clue = ClueTerms.from_clues("pet, that purrs!")
    keys = [
        clue.from_source(0),
        clue.from_source(1),
        clue.repeat_rows(4),
        ClueTerms.from_clues("pet barked").bag,
    ]
    assert inverted_index.has_terms(np.array(keys)[:, None], entries).tolist() == [
        [1, 0, 0],
        [0, 0, 0],
        [1, 0, 0],
        [0, 1, 0],
    ]
    assert not any(b"purr" in path.read_bytes() for path in tmp_path.iterdir())


def test_hashes_are_part_of_the_stored_format():
    clue = ClueTerms.from_clues("the barking pets")
    assert (clue.stems, clue.terms, clue.bag) == (
        ["bark", "pet"],
        [1041752615, 3830619013],
        856295170,
    )


def test_extend_equals_building_from_all_pairs():
    lexicon = Lexicon.from_words([*LEXICON.displays, "ape", "dingo"])
    added = [Pair("barking wild dog", "dingo", 1, 1), Pair("tailless pet", "ape", 1, 1)]
    extended = InvertedIndex.from_pairs(PAIRS, LEXICON).extend(
        added, lexicon, lexicon.find_ids(LEXICON)
    )
    expected = InvertedIndex.from_pairs(PAIRS + added, lexicon)
    assert np.array_equal(extended.postings, expected.postings)
    keys = np.array([[ClueTerms.from_clues(pair.clue).bag] for pair in PAIRS + added])
    assert np.array_equal(
        extended.has_terms(keys, np.arange(5)), expected.has_terms(keys, np.arange(5))
    )
    assert extended.has_terms(keys, np.arange(5)).sum() == 5
