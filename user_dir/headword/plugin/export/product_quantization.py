"""Product quantization of the answer table, which minimizes the error of scores, not of vectors."""

from dataclasses import dataclass

import torch
from torch import Tensor

_CODE_BUDGET = 16_000_000  # bytes; parts grow up to _MAX_PART_DIM to stay within it
_MAX_PART_DIM = 4
_REFINED_ANSWER_COUNT = 32_768  # the commonest, in a table that is past the budget
_CODEWORD_COUNT, _SAMPLE_SIZE, _ROUNDS, _BATCH_SIZE = 256, 30_000, 12, 512


@dataclass(frozen=True)
class Quantizer:
    codebooks: Tensor  # [part, codeword, dimension]
    weights: Tensor  # [part, 1, dimension]: the root mean square of the clue vectors on each axis

    @classmethod
    def from_vectors(cls, vectors: Tensor, weights: Tensor, part_dim: int) -> "Quantizer":
        weights = weights.view(-1, 1, part_dim)
        order = torch.randperm(len(vectors), generator=torch.Generator().manual_seed(0))
        sample = _split_parts(vectors[order[:_SAMPLE_SIZE]], part_dim) * weights
        centroids = sample[:, torch.arange(_CODEWORD_COUNT) % sample.shape[1]]
        for _ in range(_ROUNDS):
            nearest = _find_nearest(sample, centroids).long()[..., None].expand_as(sample)
            centroids = centroids.scatter_reduce(1, nearest, sample, "mean", include_self=False)
        return cls((centroids / weights).half().float(), weights)

    def encode(self, vectors: Tensor) -> Tensor:
        """Return the codes, [entry, part], as bytes."""
        parts = _split_parts(vectors, self.codebooks.shape[2]) * self.weights
        return _find_nearest(parts, self.codebooks * self.weights).T.contiguous()


def decode_vectors(codes: Tensor, codebooks: Tensor) -> Tensor:
    return codebooks[torch.arange(len(codebooks)), codes.long()].flatten(1)


def select_part_dim(answer_count: int, dimension_count: int) -> int:
    sizes = [size for size in range(1, _MAX_PART_DIM + 1) if dimension_count % size == 0]
    fitting = (size for size in sizes if answer_count * dimension_count <= _CODE_BUDGET * size)
    return next(fitting, sizes[-1])


def select_refined_entries(prior: Tensor, part_count: int) -> Tensor:
    """Select the entries whose residuals get a second code."""
    count = _REFINED_ANSWER_COUNT if len(prior) * part_count > _CODE_BUDGET else 0
    return prior.argsort(descending=True, stable=True)[:count].sort().values


def compute_rotation(clue_vectors: Tensor, table: Tensor, part_dim: int) -> Tensor:
    """The clue vectors' principal axes as columns, ordered so that all parts matter equally."""
    moments, axes = torch.linalg.eigh(clue_vectors.T @ clue_vectors)
    spreads = (table[:: 1 + len(table) // _SAMPLE_SIZE] @ axes).std(0, correction=0)
    order = (moments.clamp(min=0).sqrt() * spreads).argsort(descending=True).view(part_dim, -1)
    order[1::2] = order[1::2].flip(1)
    rotation: Tensor = axes[:, order.T.flatten()]
    return rotation


def _split_parts(vectors: Tensor, part_dim: int) -> Tensor:
    """[entry, dimension] to [part, entry, dimension of a part]."""
    return vectors.reshape(len(vectors), -1, part_dim).transpose(0, 1)


def _find_nearest(parts: Tensor, centroids: Tensor) -> Tensor:
    codes = torch.empty(parts.shape[:2], dtype=torch.uint8)
    for part, part_centroids, out in zip(parts, centroids, codes.numpy(), strict=True):
        bias = -part_centroids.square().sum(1) / 2
        for start in range(0, len(part), _BATCH_SIZE):  # numpy's argmax is the faster
            rows = slice(start, start + _BATCH_SIZE)
            out[rows] = torch.addmm(bias, part[rows], part_centroids.T).numpy().argmax(1)
    return codes
