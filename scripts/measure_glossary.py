"""Measure `Solver(glossary=)` on headwords that the lexicon lacks, or fit its weights.

A headword's `plain` sense is its glossary entry, and its definition in Wiktionary or WordNet is
the query. The headwords for fitting and for reporting are disjoint.
"""

import argparse
import os
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from clue_model.sources import Pairs, Sources, get_letters
from evaluate_model import evaluate_solver, read_pairs
from headword import HeadwordError, Solver
from headword.core.lexicon import ABSENT, Lexicon, encode_words
from headword.core.text import mask_answer
from headword.io.vocabulary_files import LEXICON_FILE
from headword.ranking.glossary import FITTED_WORD_COUNT
from headword.runtime.model import SHIPPED_MODEL, Model
from headword.runtime.search import Search
from reporting import format_table

HEADWORD_COUNT, LOAD_COUNT, MIN_QUERY_WORDS = FITTED_WORD_COUNT, 10_000, 3
CLUE_SETS = ("nyt", "recent", "guardian")
FIT_CLUE_STEP, NEWTON_STEPS = 4, 20
ORDINARY_WEIGHT = 2.0  # of a row whose answer is not in the glossary


def select_headwords(sources: Sources, model: Path) -> list[tuple[str, str, str]]:
    """Return (headword, entry, query) in a fixed random order."""
    lexicon = Lexicon.load(model / LEXICON_FILE)
    entries = {word: text for text, word in reversed(sources.read_pairs("dictionaries/plain"))}
    queries = {
        word: text
        for name, has_examples in (("wiktionary", False), ("wordnet", True))
        for text, word in reversed(sources.read_definitions(name, 40, has_examples))
    }
    words = sorted(word for word in entries.keys() & queries.keys() if word.isascii())
    is_new = lexicon.find(encode_words(map(get_letters, words))) == ABSENT
    rows = [
        (word, entries[word], mask_answer(queries[word], get_letters(word)))
        for word, flag in zip(words, is_new, strict=True)
        # `plural of x` is a cross-reference, and describes nothing.
        if flag
        and len(queries[word].split()) >= MIN_QUERY_WORDS
        and not is_reference(queries[word])
    ]
    random.Random(0).shuffle(rows)
    return rows


def is_reference(definition: str) -> bool:
    opening, separator, _ = definition.partition(" of ")
    kinds = ("plural", "participle", "form", "spelling", "synonym", "tense", "abbreviation")
    return bool(separator) and opening.endswith(kinds) and not opening.startswith(("a ", "the "))


def fit_weights(
    model_directory: Path, glossary: dict[str, str], rows: list[tuple[str, int | None, str]]
) -> None:
    """Newton's method on the softmax over the entries and the model's own answers."""
    model, solver = Model(model_directory, glossary=glossary), Solver(model_directory)
    assert model.glossary
    examples = []
    results = solver.solve_many(((clue, length) for clue, length, _ in rows), 1)
    for (clue, length, gold), answers in zip(rows, results, strict=True):
        if isinstance(answers, HeadwordError) or not answers:
            continue
        query = Search(clue, length).build_query()
        [vector], senses = (
            model.encode_texts([query.clue]),
            model.glossary.find_matching(query.pattern),
        )
        features = model.glossary.compute_features(query, vector, np.log(answers[0].probability))[
            :, senses
        ]
        is_gold = model.glossary.letters[senses] == gold.encode()
        examples.append(
            (np.pad(features.T, ((0, 1), (0, 0))).astype(float), np.append(is_gold, True).argmax())
        )
    weights = np.zeros(examples[0][0].shape[1])
    weights[0] = -np.log(len(glossary))
    for _ in range(NEWTON_STEPS):
        gradient, hessian = 0.1 * weights, 0.1 * np.eye(len(weights))
        for features, gold_index in examples:
            logits = features @ weights
            probabilities = np.exp(logits - np.logaddexp.reduce(logits))
            mean = probabilities @ features
            weight = ORDINARY_WEIGHT if gold_index == len(features) - 1 else 1.0
            gradient += weight * (mean - features[gold_index])
            hessian += weight * ((features.T * probabilities) @ features - np.outer(mean, mean))
        step = np.linalg.solve(hessian, gradient)
        weights -= step / max(1, np.abs(step).max() / 2)
    print(f"WEIGHTS = {weights.round(2).tolist()}")


def measure_accuracy(solver: Solver, pairs: Pairs, with_length: bool) -> str:
    ranks = evaluate_solver(solver, pairs, with_length, 10).ranks
    return f"{np.mean(ranks == 1):.3f} / {np.mean(ranks <= 10):.3f}"


def measure_loading(model: Path, entries: Pairs) -> str:
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_CACHE_HOME"], table = directory, Path(directory) / "glossary.tsv"
        table.write_text(
            "".join(f"{w}\t{text}\n" for w, text in [("word", "definition"), *entries])
        )
        seconds = []
        for glossary in (table, table, None):
            start = time.perf_counter()
            Solver(model, glossary=glossary)
            seconds.append(time.perf_counter() - start)
    return "{:,} entries: {:.1f} s, then {:.2f} s; with no glossary, {:.2f} s".format(
        len(entries), *seconds
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="directory with clues/, descriptions/, dictionaries/"
    )
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    parser.add_argument(
        "--fit", action="store_true", help="print the weights for ranking/glossary.py"
    )
    parser.add_argument("--every", type=int, default=1, help="take every nth clue")
    options = parser.parse_args()
    headwords = select_headwords(Sources(options.data), options.model)
    chosen = headwords[HEADWORD_COUNT * options.fit :][:HEADWORD_COUNT]
    glossary = {word: entry for word, entry, _ in chosen}
    queries = [(query, get_letters(word)) for word, _, query in chosen]
    clues = {
        f"{name}.valid": read_pairs(options.data / f"clues/{name}.valid.tsv") for name in CLUE_SETS
    }
    descriptions = {
        name: read_pairs(options.data / f"descriptions/{name}.tsv")
        for name in ("people.valid", "tip-of-tongue.valid")
    }
    if options.fit:
        rows: list[tuple[str, int | None, str]]
        rows = [
            (c, len(g), g)
            for pairs in [queries[::5], *(p[::FIT_CLUE_STEP] for p in clues.values())]
            for c, g in pairs
        ]
        rows += [(c, None, g) for pairs in (queries, *descriptions.values()) for c, g in pairs]
        fit_weights(options.model, glossary, rows)
        return
    solvers = Solver(options.model), Solver(options.model, glossary=glossary)
    sets = [
        ("The headwords", queries, False),
        *((name, pairs, False) for name, pairs in descriptions.items()),
    ]
    sets += [(name, pairs[:: options.every], True) for name, pairs in clues.items()]
    table = [
        [name, *(measure_accuracy(solver, pairs, with_length) for solver in solvers)]
        for name, pairs, with_length in sets
    ]
    print(format_table(["Accuracy at 1 / 10", "Without", "With the glossary"], table))
    print(
        measure_loading(options.model, [(word, entry) for word, entry, _ in headwords[:LOAD_COUNT]])
    )


if __name__ == "__main__":
    main()
