"""The retrieval head: one vector for each known answer."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from headword.core.arrays import Floats
from headword.core.lexicon import Lexicon, LexiconIds
from headword.decoding.network import COSINE_SCALE, UNKNOWN_LENGTH


class _ResidualBlock(nn.Module):
    """Initialized to zero. It gives the head trainable capacity over a frozen encoder."""

    def __init__(self, input_dim: int, hidden_dim: int, output_dim: int) -> None:
        super().__init__()
        self.expand, self.contract = (
            nn.Linear(input_dim, hidden_dim),
            nn.Linear(hidden_dim, output_dim),
        )
        nn.init.zeros_(self.contract.weight)
        nn.init.zeros_(self.contract.bias)

    def forward(self, summary: Tensor) -> Tensor:
        output: Tensor = self.contract(functional.gelu(self.expand(summary)))
        return output


class RetrievalHead(nn.Module):
    """An answer's logit is COSINE_SCALE times its dot product with the unit clue vector, plus its
    prior.

    Each length has its own parameter, so a batch has gradients for that block alone.
    """

    prior: Tensor

    def __init__(
        self, clue_width: int, width: int, lexicon: Lexicon, prior: Floats, hidden_dim: int = 0
    ) -> None:
        super().__init__()
        self.residual = _ResidualBlock(clue_width, hidden_dim, width) if hidden_dim else None
        self.lexicon = lexicon
        self.project = nn.Linear(clue_width, width, bias=False)
        lengths, sizes = np.unique(lexicon.lengths, return_counts=True)
        self.answers = nn.ParameterDict()
        for length, size in zip(lengths.tolist(), sizes.tolist(), strict=True):
            block = nn.Parameter(functional.normalize(torch.randn(size, width)))
            block.holds_answers = True  # type: ignore[attr-defined]
            self.answers[str(length)] = block
        self.register_buffer("prior", torch.from_numpy(prior), persistent=False)

    def forward(self, summary: Tensor) -> Tensor:
        vectors = self.project(summary)
        return functional.normalize(vectors + self.residual(summary) if self.residual else vectors)

    @torch.no_grad()
    def rotate_output(self, rotation: Tensor) -> None:
        """`forward` then returns its former result times `rotation`."""
        layers = [self.project, *([self.residual.contract] if self.residual else [])]
        for parameter in nn.ModuleList(layers).parameters():
            parameter.copy_(rotation.T @ parameter)

    def compute_weighted_prior(self) -> Tensor:
        return self.prior

    def logits(self, clues: Tensor, length: int) -> Tensor:
        """[clue, entry of that length], from what `forward` returned."""
        prior = self.compute_weighted_prior()[self.lexicon.get_length_range(length or None)]
        return functional.linear(COSINE_SCALE * clues, self.get_vectors(length), prior)

    def get_vectors(self, length: int) -> Tensor:
        """Return the vectors of one length, or all of them for UNKNOWN_LENGTH."""
        if length == UNKNOWN_LENGTH:
            return torch.cat([self.answers[key] for key in sorted(self.answers, key=int)])
        if str(length) in self.answers:
            block: Tensor = self.answers[str(length)]
            return block
        return self.prior.new_zeros(0, self.project.out_features)

    def vectors_of(self, entries: LexiconIds) -> Tensor:
        """[entry, embed_dim]: unit vectors, for entries of any lengths."""
        order = np.argsort(entries)
        lengths, starts = np.unique(self.lexicon.lengths[entries[order]], return_index=True)
        parts = [
            self.answers[str(length)][part - self.lexicon.get_length_range(int(length)).start]
            for length, part in zip(lengths, np.split(entries[order], starts[1:]), strict=True)
        ]
        return functional.normalize(torch.cat(parts)[np.argsort(order)])

    @torch.no_grad()
    def set_table(self, vectors: Tensor) -> None:
        for length, block in self.answers.items():
            block.copy_(vectors[self.lexicon.get_length_range(int(length))])

    @torch.no_grad()
    def initialize_from(self, vectors: Tensor) -> None:
        """Initialize with the encoder's vectors for the answers, projected on their principal
        axes."""
        vectors = vectors - vectors.mean(0)
        axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1).T
        self.project.weight.copy_(axes[: self.project.out_features])
        self.set_table(self(vectors))


class StandaloneRetrievalHead(RetrievalHead):
    """The head of a model with no decoder, under any optimizer and criterion.

    The prior's weight starts at 0, where it stays unless the criterion uses `logits`.
    """

    def __init__(self, clue_width: int, width: int, lexicon: Lexicon, prior: Floats) -> None:
        super().__init__(clue_width, width, lexicon, prior)
        self.register_buffer("prior", self.prior)  # saved, as it depends on --source-shares
        self.prior_weight = nn.Parameter(torch.zeros(1))

    def forward(self, summary: Tensor) -> Tensor:
        return functional.normalize(self.project(summary).tanh())

    def compute_weighted_prior(self) -> Tensor:
        return self.prior_weight * self.prior

    def get_vectors(self, length: int) -> Tensor:
        block = super().get_vectors(length)
        return functional.normalize(block)
