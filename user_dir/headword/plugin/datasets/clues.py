"""Datasets of clues and of pairs, which never filter out a row."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset
from fairseq.data.indexed_dataset import MMapIndexedDataset
from torch.nn.utils.rnn import pad_sequence

from headword.core.alphabet import END, PAD
from headword.core.arrays import Floats, Integers
from headword.core.errors import HeadwordError
from headword.core.limits import MAX_ANSWER_LETTERS

_SHORT_CLUE_TOKENS = 12
_POOL = 4096  # rows that are sorted by size together, as in Parry's section 4.2


def pad_lines(lines: Any, rows: Sequence[int]) -> torch.Tensor:
    """[row, token], from a list of tensors or from one of fairseq's memory-mapped files."""
    if not isinstance(lines, MMapIndexedDataset):
        return pad_sequence([lines[row] for row in rows], True, PAD)
    # One gather, as reading thousands of rows one by one would take longer than their update.
    tokens, sizes = np.frombuffer(lines._bin_buffer, lines._index.dtype), lines.sizes[rows, None]
    starts, offsets = lines._index._pointers[rows, None] // tokens.itemsize, np.arange(sizes.max())
    table = np.where(offsets < sizes, tokens.take(starts + offsets, mode="clip"), PAD)
    return torch.from_numpy(table.astype(np.int64))


class LineDataset(FairseqDataset):
    def __init__(self, lines: Any, sizes: Integers) -> None:
        self.lines, self.sizes = lines, sizes
        self.shuffled = False
        self.is_generated = False  # fairseq-generate is decoding it
        self._shard = slice(None)
        self.row_weights: Floats | None = None  # expected draws in an epoch

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> int:
        return index

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        return not self.shuffled

    def num_tokens_vec(self, indices: Integers) -> Integers:
        return self.sizes[indices]

    def filter_indices_by_size(
        self, indices: Integers, max_sizes: Any
    ) -> tuple[Integers, list[int]]:
        """Lines are within the limit already, and no row may be skipped."""
        return indices, []

    def select_shard(self, shard_id: int, shard_count: int) -> None:
        """Shard by rows: fairseq shards by batches, which differ in size."""
        if shard_count > len(self):
            raise HeadwordError(f"--num-shards {shard_count} is above the row count, {len(self)}")
        self._shard = slice(shard_id, None, shard_count)

    def ordered_indices(self) -> Integers:
        """fairseq seeds numpy for each epoch."""
        if not self.shuffled:
            return np.argsort(self.sizes, kind="stable")[self._shard]
        if self.row_weights is None:
            return np.random.permutation(len(self))
        draws = (self.row_weights + np.random.random(len(self))).astype(np.int64)
        return np.random.permutation(np.arange(len(self)).repeat(draws))

    def group_indices(self, indices: Integers) -> list[Integers]:
        """Return the groups of rows that may share a batch."""
        return np.array_split(indices, -(-len(indices) // _POOL))

    def batch_by_size(
        self,
        indices: Integers,
        max_tokens: int | None = None,
        max_sentences: int | None = None,
        required_batch_size_multiple: int = 1,
    ) -> list[Integers]:
        batches = []
        for group in self.group_indices(indices):
            rows = max_sentences or len(group)
            if max_tokens:
                rows = min(rows, max_tokens // int(self.num_tokens_vec(group).max()))
            batches += np.array_split(group, -(-len(group) // max(1, rows)))
        return batches

    def collater(self, rows: Sequence[int]) -> dict[str, Any]:
        if not rows:
            return {}
        return {
            "id": torch.tensor(rows),
            "nsentences": len(rows),
            "net_input": {
                "src_tokens": pad_lines(self.lines, rows),
                "src_lengths": torch.tensor(self.sizes[rows]),
            },
        }


class ClueDataset(LineDataset):
    """Each batch has one answer length, so the decoder needs no padding, and a retrieval head
    scores only the answers of that length."""

    def __init__(self, clues: Any, clue_sizes: Integers, answer_lengths: Integers) -> None:
        super().__init__(clues, clue_sizes)
        self.answer_lengths, self.mixes_lengths = answer_lengths, False
        bands = np.ceil(np.log2(np.maximum(clue_sizes / _SHORT_CLUE_TOKENS, 1))).astype(np.int64)
        self.groups = answer_lengths * (bands.max(initial=0) + 1) + bands

    def num_tokens_vec(self, indices: Integers) -> Integers:
        return np.maximum(self.sizes[indices], self.answer_lengths[indices] + 1)

    def group_indices(self, indices: Integers) -> list[Integers]:
        """Pools are sorted by clue size, which leaves little padding in a batch."""
        groups = [indices]
        if not self.mixes_lengths:
            indices = indices[np.argsort(self.groups[indices], kind="stable")]
            groups = np.split(indices, np.flatnonzero(np.diff(self.groups[indices])) + 1)
        pools = chain.from_iterable(map(super().group_indices, groups))
        return [pool[np.argsort(self.sizes[pool], kind="stable")] for pool in pools]


class InteractiveDataset(ClueDataset):
    """fairseq-interactive forwards only tokens and constraints, so the latter carry a line's
    index."""

    def collater(self, rows: Sequence[int]) -> dict[str, Any]:
        batch = super().collater(rows)
        return {**batch, "constraints": batch["id"]}


class PairDataset(ClueDataset):
    """A split of a prepared directory."""

    def __init__(
        self,
        split: str,
        clues: Any,
        answers: Any,
        symbol_numbers: torch.Tensor,
        answer_ids: Integers,
    ) -> None:
        """`symbol_numbers` maps the stored token ids to those of the alphabet."""
        lengths = np.minimum(answers.sizes - 1, MAX_ANSWER_LETTERS).astype(np.int64)
        super().__init__(clues, clues.sizes.astype(np.int64), lengths)
        self.split, self.answers, self.symbol_numbers = split, answers, symbol_numbers
        self.answer_ids = answer_ids  # [row]: the entry, or ABSENT
        # [row]: the probability that the model is given its length
        self.length_shares: Floats | None = None

    def collater(self, rows: Sequence[int]) -> dict[str, Any]:
        if not (batch := super().collater(rows)):
            return batch
        answers = pad_lines(self.answers, rows)
        target = self.symbol_numbers[answers]
        previous = torch.cat([torch.full_like(target[:, :1], END), target[:, :-1]], 1)
        batch["net_input"]["prev_output_tokens"] = previous
        batch["net_input"]["answer_lengths"] = torch.tensor(self.answer_lengths[rows])
        batch["answer_ids"] = torch.tensor(self.answer_ids[rows])
        if self.length_shares is not None:
            batch["length_shares"] = torch.tensor(self.length_shares[rows])
        return {**batch, "target": target, "ntokens": target.numel(), "split": self.split}
