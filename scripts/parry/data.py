"""The tables that every row of the grid trains and is tested on."""

import random
from collections.abc import Callable, Container
from pathlib import Path

from build_clue_tables import write_table
from clue_model.sources import Pairs
from headword.core.text import count_words, extract_letters, format_display, normalize_clue
from headword.data.cleaning import compute_pair_key
from headword.io.tables import ANSWER, CLUE, read_table
from parry.definitions import read_definitions

TRAINING = ("definitions", "guardian", "nyt")
CANDIDATES = "descriptions/hill-candidates.txt"
OUTSIDE = ", outside the list"  # marks the rows of a set that no model can get
DICTIONARY_SETS = {
    "descriptions": "hill.test.tsv",
    "seen": "wordnet-seen.test.tsv",
    "unseen": "wordnet-unseen.test.tsv",
}
CLUE_KINDS: dict[str, Callable[[int], bool]] = {
    "long": lambda words: words > 4,
    "short": lambda words: 1 < words <= 4,
    "one-word": lambda words: words == 1,
}
_MAX_GLOSS_LENGTH = 150
_TEST_ROWS, _VALID_ROWS = 200, 300  # of each source and kind of clue; of each source


def read_dictionaries(data: Path) -> Pairs:
    return [
        pair
        for name in ("wordnet", "wiktionary", "webster1913")
        for pair in read_definitions(data / f"dictionaries/{name}.tsv.xz", _MAX_GLOSS_LENGTH)
    ]


def select_new_pairs(pairs: Pairs, words: Container[str], used_keys: set[str]) -> Pairs:
    """Keep each pair once if its answer is in `words`, and add its key to `used_keys`."""
    firsts = {compute_pair_key(*pair): pair for pair in reversed(pairs) if pair[1] in words}
    new = [pair for key, pair in reversed(firsts.items()) if key not in used_keys]
    used_keys.update(firsts)
    return new


def write_data(data: Path, out: Path, paper_protocol: bool) -> dict[str, list[str]]:
    """Returns, for each of the two test tables, the name of each row's set."""
    dictionary_sets = {
        name: read_pairs(data / "descriptions" / file) for name, file in DICTIONARY_SETS.items()
    }
    defined = read_dictionaries(data)
    listed = set((data / CANDIDATES).read_text(encoding="utf-8").split())
    clues = {name: read_pairs(data / f"clues/{name}.train.tsv.xz") for name in TRAINING[1:]}
    # The NYT prints no word breaks, so a single word is one that a dictionary or Hill's list has.
    words = {head for _, head in defined if head.isalpha()} | listed
    required = listed | {extract_letters(answer) for pairs in clues.values() for _, answer in pairs}
    tables = {
        "definitions": [pair for pair in defined if extract_letters(pair[1]) in required],
        **clues,
    }

    used: set[str] = set()

    def apply_protocol(pairs: Pairs) -> Pairs:
        """The paper's: single words, and no pair twice, within a table or across two."""
        return select_new_pairs(pairs, words, used) if paper_protocol else pairs

    unseen = {extract_letters(head) for _, head in dictionary_sets["unseen"]}
    for name, pairs in tables.items():
        tables[name] = [
            pair for pair in apply_protocol(pairs) if extract_letters(pair[1]) not in unseen
        ]

    crossword_sets = {}
    tables["valid"] = read_pairs(data / "descriptions/mixed.valid.tsv")
    for source in clues:
        valid, test = (
            apply_protocol(read_pairs(data / f"clues/{source}.{split}.tsv"))
            for split in ("valid", "test")
        )
        tables["valid"] += sample_pairs(valid, _VALID_ROWS)
        for kind, fits in CLUE_KINDS.items():
            pairs = [pair for pair in test if fits(count_words(pair[0]))]
            crossword_sets[f"{source} {kind}"] = sample_pairs(pairs, _TEST_ROWS)

    tests = {"test1": dictionary_sets, "test2": crossword_sets}
    for split, sets in tests.items():
        tables[split] = [pair for pairs in sets.values() for pair in pairs]
    for name, pairs in tables.items():
        write_table(out / f"{name}.tsv", pairs)
    return {
        split: [
            name + OUTSIDE * (sets is dictionary_sets and answer not in listed)
            for name, pairs in sets.items()
            for _, answer in pairs
        ]
        for split, sets in tests.items()
    }


def read_pairs(path: Path) -> Pairs:
    rows = read_table(path, (CLUE, ANSWER))
    return [(normalize_clue(row.values[0]), format_display(row.values[1])) for row in rows]


def sample_pairs(pairs: Pairs, count: int) -> Pairs:
    return random.Random(0).sample(pairs, min(count, len(pairs)))
