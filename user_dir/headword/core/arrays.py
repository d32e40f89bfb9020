"""Array types, ragged arrays, padding and top-k selection."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Bits = NDArray[np.uint64]
ONE = np.uint64(1)


class RaggedArray:
    """A batch of variable-length lists in one flat array, for vectorized operations."""

    def __init__(self, lists: Sequence[Sequence[Any]]) -> None:
        self.values = list(chain.from_iterable(lists))
        self.counts = np.array([len(items) for items in lists], np.int64)
        self.owners = np.arange(len(lists)).repeat(self.counts)
        [self._having] = self.counts.nonzero()
        self._starts = (self.counts.cumsum() - self.counts)[self._having]

    def reduce(self, operation: np.ufunc, table: NDArray[Any]) -> NDArray[Any]:
        """[item, ...] to [query, ...]. A query with no items gets 0."""
        reduced = np.zeros((len(self.counts), *table.shape[1:]), table.dtype)
        reduced[self._having] = operation.reduceat(table, self._starts)
        return reduced

    def any(self, flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """[item, candidate] to [query, candidate]. Faster than `reduce` for sparse flags."""
        found = np.zeros((len(self.counts), flags.shape[1]), bool)
        items, indices = np.divmod(flags.ravel().nonzero()[0], max(flags.shape[1], 1))
        found[self.owners[items], indices] = True
        return found


def pad_and_stack(rows: Sequence[NDArray[Any]], padding: int | None = None) -> NDArray[Any]:
    """Pad each axis to its longest, with zeros or empty strings unless `padding` is given."""
    shape = tuple(map(max, zip(*(row.shape for row in rows), strict=True)))
    if all(row.shape == shape for row in rows):
        return np.stack(rows)
    table = np.zeros((len(rows), *shape), np.result_type(*{row.dtype for row in rows}))
    if padding is not None:
        table[:] = padding
    for index, row in enumerate(rows):
        table[index][tuple(map(slice, row.shape))] = row
    return table


def log_sum_exp(scores: Floats, top: float | None = None) -> float:
    """Return 0 for empty `scores`. `top` is their maximum, if already computed."""
    if not len(scores):
        return 0.0
    top = float(scores.max()) if top is None else top
    shifted = scores - top
    return top + math.log(np.exp(shifted, out=shifted).sum())


def select_top_indices(scores: Floats, count: int) -> Integers:
    """Return the indices of the highest scores, in descending order of score."""
    if count and (depth := len(scores) // (4 * count)) > 1:
        # The maxima of many groups give a threshold that few extra rows exceed.
        bests = scores[: depth * 4 * count].reshape(depth, -1).max(0)
        bests.partition(-count)
        [rows] = (scores >= bests[-count]).nonzero()
    else:
        rows = np.arange(len(scores))
    if 2 * count < len(rows):
        rows = np.sort(rows[np.argpartition(-scores[rows], count)[:count]])
    best: Integers = rows[np.argsort(-scores[rows], kind="stable")[:count]]
    return best
