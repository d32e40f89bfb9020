"""Initialize an embedding table from a file of word vectors."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from headword.data.word_vectors import read_word_vectors

logger = logging.getLogger(__name__)


class PretrainedEmbedding:
    def __init__(self, path: Path, symbols: Sequence[str]) -> None:
        words = [symbol.removeprefix("▁") for symbol in symbols]
        vectors = read_word_vectors(path, set(words))
        self.rows = [row for row, word in enumerate(words) if word in vectors]
        self.vectors = torch.from_numpy(np.stack([vectors[words[row]] for row in self.rows]))
        self.width = self.vectors.shape[1]
        logger.info("%d of %d symbols have a vector in %s", len(self.rows), len(words), path)

    @torch.no_grad()
    def load_into(self, embedding: Any, trained: bool) -> None:
        """Symbols that the file lacks keep their random initialization."""
        embedding.weight[self.rows] = self.vectors
        embedding.requires_grad_(trained)
