"""A subset of the data that is small enough to train every compared row to convergence."""

from itertools import islice
from pathlib import Path

from build_clue_tables import write_table
from clue_model.sources import Pairs
from headword.data.word_vectors import read_word_vectors
from parry.data import (
    CANDIDATES,
    TRAINING,
    read_dictionaries,
    read_pairs,
    sample_pairs,
    select_new_pairs,
)

HEADWORDS_FILE = "headwords.txt"
_HEADWORD_COUNT, _MIN_LETTERS = 4000, 3
_CLUES_PER_DEFINITION = 0.45  # as in the paper's full data
_VALID_CLUE_COUNT = 800  # of each source


def write_subset(data: Path, vectors: Path, out: Path) -> dict[str, list[str]]:
    """Returns, for each of the two test tables, the name of each row's set.

    `vectors` must be in order of word frequency, as GloVe's and word2vec's files are.
    """
    definitions = read_dictionaries(data)
    listed = set((data / CANDIDATES).read_text(encoding="utf-8").split())
    eligible = {word for _, word in definitions if len(word) >= _MIN_LETTERS} & listed
    headwords = set(islice(read_word_vectors(vectors, eligible), _HEADWORD_COUNT))
    used_keys: set[str] = set()

    def read_new_pairs(*names: str) -> Pairs:
        pairs = [pair for name in names for pair in read_pairs(data / name)]
        return select_new_pairs(pairs, headwords, used_keys)

    tables = {"definitions": select_new_pairs(definitions, headwords, used_keys)}
    sources = TRAINING[1:]
    clue_count = int(_CLUES_PER_DEFINITION * len(tables["definitions"]) / len(sources))
    for source in sources:
        tables[source] = sample_pairs(read_new_pairs(f"clues/{source}.train.tsv.xz"), clue_count)
    tables["valid"] = read_new_pairs(
        "descriptions/mixed.valid.tsv", "descriptions/people.valid.tsv"
    )
    for source in sources:
        valid = read_new_pairs(f"clues/{source}.valid.tsv")
        tables["valid"] += sample_pairs(valid, _VALID_CLUE_COUNT)
    tables["test1"] = read_new_pairs("descriptions/hill.test.tsv", "descriptions/people.test.tsv")
    tables["test2"] = read_new_pairs(*(f"clues/{source}.test.tsv" for source in sources))
    for name, pairs in tables.items():
        write_table(out / f"{name}.tsv", pairs)
    (out / HEADWORDS_FILE).write_text("".join(f"{word}\n" for word in sorted(headwords)))
    sets = {"test1": "descriptions", "test2": "crosswords"}
    return {split: [name] * len(tables[split]) for split, name in sets.items()}
