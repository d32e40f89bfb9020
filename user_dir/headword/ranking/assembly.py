"""Assemble a predictor from a network and its files. Checkpoints and exported models share this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats
from headword.core.lexicon import Lexicon
from headword.decoding.constrained_decoder import DEFAULT_BEAM, UNKNOWN_PENALTY, ConstrainedDecoder
from headword.decoding.network import Network
from headword.io.vocabulary_files import VocabularyFiles
from headword.ranking.allowed_words import AllowedWords
from headword.ranking.inverted_index import InvertedIndex
from headword.ranking.pipeline import SPELLED, RankingPipeline
from headword.ranking.reranker import Reranker
from headword.ranking.retrieval import Retriever


@dataclass(frozen=True)
class PredictorBuilder:
    network: Network
    files: VocabularyFiles
    words: Lexicon | None  # the only answers allowed
    beam: int | None  # None for the predictor's default

    def build_decoder(
        self, mode: str = "both", penalty: float = UNKNOWN_PENALTY
    ) -> ConstrainedDecoder:
        mode = "lexicon" if self.words and mode == "both" else mode
        lexicon = self.words or self.files.lexicon
        return ConstrainedDecoder(self.network, lexicon, mode, penalty, self.beam or DEFAULT_BEAM)

    def build_retriever(self, lexicon: Lexicon, prior: Floats) -> Retriever:
        """It scores every matching entry, so it has no beam."""
        return Retriever(self.network, lexicon, prior, self._build_allowed_words(lexicon))

    def build_pipeline(
        self, counts: NDArray[np.uint8], index: InvertedIndex, rerankers: Mapping[str, Any]
    ) -> RankingPipeline:
        return RankingPipeline(
            self.network,
            self.files.lexicon,
            counts,
            index,
            {kind: Reranker.from_lists(weights) for kind, weights in rerankers.items()},
            self._build_allowed_words(self.files.lexicon),
            self.files.phrases,
            self.beam or SPELLED,
        )

    def _build_allowed_words(self, lexicon: Lexicon) -> AllowedWords | None:
        if self.words is None:
            return None
        return AllowedWords(self.words, lexicon, self.network, self.files.tokenizer.encode)
