"""Write a vector for each word of a prepared cloze directory, from the shipped clue model.

A word read as a clue lands near its synonyms, which is what the reader needs of it.
"""

import argparse
from pathlib import Path

import numpy as np

from headword.data.cloze_directory import ClozeDirectory
from headword.io.atomic import write_output
from headword.runtime.model import Model
from headword.runtime.text_vectors import encode_in_batches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a directory from `headword prepare --task cloze`")
    parser.add_argument("out", type=Path, help="the file to write, in GloVe's format")
    parser.add_argument("--width", type=int, default=96)
    options = parser.parse_args()
    model = Model()
    words = [word for word in ClozeDirectory(options.data).vocabulary.known if word[0] not in "<@|"]
    vectors = encode_in_batches(words, model.encode_texts)
    vectors -= vectors.mean(0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False).Vh[: options.width].T
    vectors *= 0.4 * options.width**0.5 / np.linalg.norm(vectors, axis=1, keepdims=True)
    with write_output(options.out) as partial, partial.open("w") as file:
        for word, vector in zip(words, vectors, strict=True):
            print(word, *(f"{number:.3f}" for number in vector), file=file)


if __name__ == "__main__":
    main()
