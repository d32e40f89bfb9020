"""Rank answers with no training, and print them in fairseq-generate's format.

frequency: by their counts in training. bm25: by their best training gloss. add, mult: by cosine
with the sum or the product of the vectors of the clue's words.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

from headword.core.arrays import Floats, select_top_indices
from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT, encode_words
from headword.core.text import extract_letters, split_clue_words
from headword.data.prepared_directory import PreparedDirectory
from headword.data.word_vectors import read_word_vectors
from headword.io.word_lists import read_word_list

Scorer = Callable[[str], Floats]  # a clue to a score for each entry; -inf is never offered


def build_frequency_scorer(prepared: PreparedDirectory) -> Scorer:
    counts = prepared.counts.sum(1, dtype=np.float32)
    return lambda clue: counts


def build_bm25_scorer(prepared: PreparedDirectory) -> Scorer:
    import bm25s
    from bm25s.stopwords import STOPWORDS_EN

    def extract_terms(clue: str) -> list[str]:
        return [word for word in split_clue_words(clue) if word not in STOPWORDS_EN]

    pairs = list(prepared.read_pairs("train"))
    entries = prepared.lexicon.find(encode_words(extract_letters(pair.answer) for pair in pairs))
    index = bm25s.BM25()
    index.index([extract_terms(pair.clue) for pair in pairs], show_progress=False)

    def score_clue(clue: str) -> Floats:
        best = np.full(len(prepared.lexicon), -np.inf, np.float32)
        if words := extract_terms(clue):
            by_gloss = index.get_scores(words)
            matched = np.flatnonzero(by_gloss)
            np.maximum.at(best, entries[matched], by_gloss[matched])
        return best

    return score_clue


def build_vector_scorer(
    prepared: PreparedDirectory, split: str, path: Path, combine: np.ufunc
) -> Scorer:
    displays = prepared.lexicon.displays
    words = {word for pair in prepared.read_pairs(split) for word in split_clue_words(pair.clue)}
    vectors = read_word_vectors(path, {*displays, *words})
    known = [entry for entry, display in enumerate(displays) if display in vectors]
    heads = np.stack([vectors[displays[entry]] for entry in known])
    heads /= np.linalg.norm(heads, axis=1, keepdims=True).clip(min=1e-12)
    has_vector = np.isin(np.arange(len(displays)), known)

    def score_clue(clue: str) -> Floats:
        cosines = np.full(len(displays), -np.inf, np.float32)
        if parts := [vectors[word] for word in split_clue_words(clue) if word in vectors]:
            combined = combine.reduce(parts, dtype=np.float64)  # a long product is tiny
            combined /= np.linalg.norm(combined) or 1
            cosines[has_vector] = heads @ combined.astype(np.float32)
        return cosines

    return score_clue


def print_rankings(options: argparse.Namespace) -> None:
    prepared = PreparedDirectory(options.data)
    lexicon = prepared.lexicon
    allowed = np.ones(len(lexicon), bool)
    if options.candidates:
        listed = read_word_list(options.candidates).lexicon
        entries = lexicon.find_ids(listed)
        allowed = np.isin(np.arange(len(lexicon)), entries[entries != ABSENT])
    if options.method in ("add", "mult"):
        combine = np.add if options.method == "add" else np.multiply
        scorer = build_vector_scorer(prepared, options.gen_subset, options.vectors, combine)
    else:
        scorer = (
            build_bm25_scorer(prepared)
            if options.method == "bm25"
            else build_frequency_scorer(prepared)
        )

    for number, pair in enumerate(prepared.read_pairs(options.gen_subset)):
        span = lexicon.get_length_range(
            len(extract_letters(pair.answer)) if options.known_length else None
        )
        scores = scorer(pair.clue)
        entries = span.start + np.flatnonzero(allowed[span] & (scores[span] > -np.inf))
        best = entries[select_top_indices(scores[entries], options.nbest)]
        lines = [f"S-{number}\t{pair.clue}", f"T-{number}\t{pair.answer}"]
        for entry, score in zip(best.tolist(), scores[best].tolist(), strict=True):
            lines.append(f"H-{number}\t{score}\t{lexicon.displays[entry]}")
        print("\n".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=("frequency", "bm25", "add", "mult"))
    parser.add_argument("data", type=Path, help="a prepared directory")
    parser.add_argument("--gen-subset", default="test")
    parser.add_argument("--nbest", type=int, default=100)
    parser.add_argument("--known-length", action="store_true", help="use the reference's length")
    parser.add_argument("--candidates", type=Path, help="a list that answers must come from")
    parser.add_argument("--vectors", type=Path, help="GloVe or word2vec file, for add and mult")
    options = parser.parse_args()
    if options.method in ("add", "mult") and not options.vectors:
        parser.error(f"{options.method} needs --vectors")
    try:
        print_rankings(options)
    except HeadwordError as error:
        parser.exit(1, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    main()
