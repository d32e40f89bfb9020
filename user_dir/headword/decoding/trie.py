"""Tries as flat arrays, so that a whole beam advances in one operation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from headword.core.alphabet import CODE_OF_BYTE
from headword.core.arrays import ONE, Bits
from headword.core.lexicon import Words

OUTSIDE = 0  # the sink node of every prefix that has left its trie


@dataclass(frozen=True)
class TrieBatch:
    """Several tries. The children of a node are consecutive, in the order of their letters."""

    roots: NDArray[np.int64]  # [trie]
    child_letters: Bits  # [node], a bit for each letter code
    first_child: NDArray[np.int64]  # [node]
    ends_word: NDArray[np.bool_]  # [node]

    @classmethod
    def from_words(cls, word_lists: Sequence[Words]) -> "TrieBatch":
        """Build one trie for each list of distinct words."""
        words = np.concatenate([np.sort(words) for words in word_lists])
        letters = words.view(np.uint8).reshape(len(words), words.itemsize)
        roots = np.arange(len(word_lists)) + 1
        nodes = np.repeat(roots, [len(words) for words in word_lists])
        rows, lengths = np.arange(len(words)), np.strings.str_len(words)

        size = 1 + len(roots) + int(lengths.sum())
        child_letters, first_child = np.zeros(size, np.uint64), np.zeros(size, np.int64)
        ends_word = np.zeros(size, bool)
        count = 1 + len(roots)
        for depth in range(lengths.max(initial=0)):
            codes = CODE_OF_BYTE[letters[rows, depth]]
            is_new = _find_changes(nodes) | _find_changes(codes)
            parents = nodes[is_new]
            eldest = np.flatnonzero(_find_changes(parents))
            child_letters[parents[eldest]] = np.add.reduceat(ONE << codes[is_new], eldest)
            first_child[parents[eldest]] = count + eldest
            nodes = count - 1 + np.cumsum(is_new)
            count += len(parents)
            goes_on = lengths[rows] > depth + 1
            ends_word[nodes[~goes_on]] = True
            rows, nodes = rows[goes_on], nodes[goes_on]
        return cls(roots, child_letters[:count], first_child[:count], ends_word[:count])

    @classmethod
    def concatenate(cls, forests: Sequence["TrieBatch"]) -> "TrieBatch":
        """Join the batches in order. A repeated batch is stored once."""
        distinct = list({id(tries): tries for tries in forests}.values())
        if len(distinct) == 1:
            only = distinct[0]
            roots = np.tile(only.roots, len(forests))
            return cls(roots, only.child_letters, only.first_child, only.ends_word)
        starts = np.cumsum([0, *(len(tries.ends_word) for tries in distinct)])
        start_of = dict(zip(map(id, distinct), starts, strict=False))
        return cls(
            np.concatenate([tries.roots + start_of[id(tries)] for tries in forests]),
            np.concatenate([tries.child_letters for tries in distinct]),
            np.concatenate([tries.first_child + start_of[id(tries)] for tries in distinct]),
            np.concatenate([tries.ends_word for tries in distinct]),
        )

    def find_child(self, nodes: NDArray[np.int64], codes: NDArray[np.int64]) -> NDArray[np.int64]:
        letters, bit = self.child_letters[nodes], ONE << codes.astype(np.uint64)
        elder_siblings = np.bitwise_count(letters & (bit - ONE))
        return np.where(letters & bit, self.first_child[nodes] + elder_siblings, OUTSIDE)


def _find_changes(values: NDArray[np.integer]) -> NDArray[np.bool_]:
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes
