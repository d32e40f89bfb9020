"""Contextual states of words, from the shipped clue model's encoder."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from headword.cloze.alignment import EncodedText
from headword.cloze.tokens import BLANK
from headword.core.alphabet import END, UNKNOWN
from headword.core.arrays import Floats
from headword.core.lexicon import ABSENT, encode_words
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.text import extract_letters
from headword.io.model_directory import ModelDirectory
from headword.runtime.model import SHIPPED_MODEL
from headword.runtime.onnx_network import OnnxNetwork

_MAX_WORD_PIECES = 3  # which keeps the longest query within the encoder's positions


class WordEncoder:
    def __init__(self) -> None:
        files = ModelDirectory(SHIPPED_MODEL)
        self._network, self._tokenizer = OnnxNetwork(files), files.tokenizer
        self._lexicon = files.lexicon
        self._get_pieces = lru_cache(maxsize=2**16)(self._tokenize_word)

    def encode_texts(self, texts: Sequence[Sequence[str]]) -> list[EncodedText]:
        """Each text is a list of normalized words. A word's state is the mean over its pieces."""
        pieces = [list(map(self._get_pieces, words)) for words in texts]
        tokens = [[*(piece for word in words for piece in word), END] for words in pieces]
        encoded, results = self._network.encode_in_parallel(tokens), []
        for words, states, vector in zip(
            pieces, encoded.token_states, encoded.vectors, strict=True
        ):
            bounds = np.cumsum([1, *map(len, words)])  # the encoder prepends a token
            sums = np.add.reduceat(states[: bounds[-1]], bounds[:-1])
            results.append(EncodedText(sums / np.linalg.norm(sums, axis=1, keepdims=True), vector))
        return results

    def score_answers(self, vectors: Floats, words: Sequence[str]) -> Floats:
        """[vector, word]: the cosine of each word as an answer, or 0 if the lexicon lacks it."""
        entries = self._lexicon.find(
            encode_words(extract_letters(word)[:MAX_ANSWER_LETTERS] for word in words)
        )
        lengths = np.where(entries == ABSENT, 0, self._lexicon.lengths[entries])
        scores = np.zeros((len(vectors), len(words)), np.float32)
        for length in set(lengths.tolist()) - {0}:
            rows = entries[lengths == length] - self._lexicon.get_length_range(length).start
            scores[:, lengths == length] = self._network.score_answers(vectors, length)[:, rows]
        return scores

    def _tokenize_word(self, word: str) -> list[int]:
        text = "___" if word == BLANK else word
        return self._tokenizer.encode(text, _MAX_WORD_PIECES)[:-1] or [UNKNOWN]
