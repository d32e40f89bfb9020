"""The answer vectors as int8. Scoring is bound by memory bandwidth, which this cuts to a
quarter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats, Integers
from headword.core.lexicon import Lexicon
from headword.io.model_directory import QuantizedTable
from headword.runtime.constant_product import ConstantProduct, quantize_rows

# Vectors of each length that are scored from the codes. Decoding costs about as much as these.
MAX_UNDECODED_VECTORS = 4


class AnswerTable:
    def __init__(self, stages: Sequence[QuantizedTable], lexicon: Lexicon) -> None:
        self._stages, self._lexicon = stages, lexicon
        # [stage, part, dimension, code]
        codebooks = np.array([stage.codebooks for stage in stages], np.float32).swapaxes(2, 3)
        peaks = np.abs(codebooks).max(3, keepdims=True).sum(0).clip(min=1e-12)
        steps = peaks / (128 - len(stages))  # a sum of rounded stages stays within a byte
        self._codebooks, self._steps = np.round(codebooks / steps).astype(np.int8), steps.ravel()
        self._get_product, self._lock = cache(self._build_product), Lock()
        self._vector_counts = Counter[int]()

    def compute_scores(self, vectors: Floats, length: int) -> Floats:
        """Both methods sum the same integers, so their results are identical."""
        span = self._lexicon.get_length_range(length)
        if span.start == span.stop:
            return np.zeros((len(vectors), 0), np.float32)
        rows, scales = quantize_rows(vectors * self._steps)
        with self._lock:  # or each thread would decode a copy of its own
            self._vector_counts[length] += len(vectors)
            is_decoded = self._vector_counts[length] > MAX_UNDECODED_VECTORS
            product = self._get_product(length) if is_decoded else None
        if product:
            return product.multiply(rows, scales)
        scores: Floats = self._score_codes(rows, span).astype(np.float32) * scales
        return scores

    def _score_codes(self, rows: NDArray[np.int8], span: slice) -> NDArray[np.int32]:
        parts = rows.reshape(len(rows), *self._codebooks.shape[1:3]).swapaxes(0, 1)
        totals = np.zeros((len(rows), span.stop - span.start), np.int32)
        for codebooks, codes, columns in self._iterate_stages(span):
            tables = parts.astype(np.int32) @ codebooks  # [part, row, code]
            sums = np.zeros((len(rows), codes.shape[1]), np.int32)
            for table, part_codes in zip(tables, codes, strict=True):
                sums += table.take(part_codes, 1, mode="clip")
            totals[:, columns] += sums
        return totals

    def _build_product(self, length: int) -> ConstantProduct:
        span = self._lexicon.get_length_range(length)
        answers = np.zeros((*self._codebooks.shape[1:3], span.stop - span.start), np.int8)
        for codebooks, codes, columns in self._iterate_stages(span):
            for codebook, part_codes, part in zip(codebooks, codes, answers, strict=True):
                part[:, columns] += codebook.take(part_codes, 1, mode="clip")
        return ConstantProduct(answers.reshape(len(self._steps), -1))

    def _iterate_stages(
        self, span: slice
    ) -> Iterator[tuple[NDArray[np.int8], NDArray[np.uint8], slice | Integers]]:
        """Yield each stage's codebooks, its codes as [part, entry], and their indices in `span`."""
        for (codes, _, entries), codebooks in zip(self._stages, self._codebooks, strict=True):
            if entries is None:
                yield codebooks, np.ascontiguousarray(codes[span].T), slice(None)
            else:
                rows = slice(*entries.searchsorted([span.start, span.stop]).tolist())
                yield codebooks, np.ascontiguousarray(codes[rows].T), entries[rows] - span.start
