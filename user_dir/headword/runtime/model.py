"""Open a model directory."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path

from headword.core.allocator import retain_freed_memory
from headword.core.arrays import Floats
from headword.core.errors import HeadwordError
from headword.decoding.hypotheses import Predictor
from headword.io.glossaries import GlossarySource, read_glossary
from headword.io.manifest import translate_read_errors
from headword.io.model_directory import (
    MODEL_FORMAT,
    ModelDirectory,
)
from headword.io.text_files import use_encoding
from headword.io.word_lists import WordSource, read_word_list
from headword.ranking.assembly import PredictorBuilder
from headword.ranking.glossary import Glossary, get_definition_text
from headword.ranking.inverted_index import InvertedIndex
from headword.ranking.pipeline import RankingPipeline
from headword.runtime.onnx_network import OnnxNetwork
from headword.runtime.text_vectors import load_vectors

SHIPPED_MODEL = Path(__file__).parent / "clue_model"


class Model:
    """A model directory, with a user's word list and glossary."""

    def __init__(
        self,
        directory: str | PathLike[str] | None = None,
        *,
        words: WordSource | None = None,
        min_score: float | None = None,
        glossary: GlossarySource | None = None,
        encoding: str | None = None,
        beam: int | None = None,
    ) -> None:
        retain_freed_memory()
        directory = SHIPPED_MODEL if directory is None else Path(directory)
        if min_score is not None and words is None:
            raise HeadwordError("--min-score needs --words")
        with use_encoding(encoding):
            self.words = None if words is None else read_word_list(words, min_score)
            senses = [] if glossary is None else read_glossary(glossary)
        self.senses = [*senses, *(self.words.senses if self.words else ())]
        with translate_read_errors(directory, MODEL_FORMAT), ThreadPoolExecutor(1) as pool:
            files = ModelDirectory(directory)
            # These release the GIL, and so run while the graphs load.
            tokenizer = pool.submit(lambda: files.tokenizer)
            pool.submit(files.lexicon.build_indices)
            self.network, self.tokenizer = OnnxNetwork(files), tokenizer.result()
            listed = self.words.lexicon if self.words else None
            builder = PredictorBuilder(self.network, files, listed, beam)
            self.predictor = _build_predictor(files, builder)
        self.has_head, self.glossary = files.has_head, None
        if self.senses:
            source = words if glossary is None else glossary
            path = Path(source) if isinstance(source, str | PathLike) else None
            self.glossary = self._build_glossary(path, directory)

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        """Encode normalized texts as descriptions."""
        return self.network.encode_in_parallel([*map(self.tokenizer.encode, texts)]).vectors

    def _build_glossary(self, source: Path | None, directory: Path) -> Glossary:
        if not self.has_head:
            raise HeadwordError("a table of definitions needs a model with a retrieval head")
        texts = list(map(get_definition_text, self.senses))
        vectors = load_vectors(texts, self.encode_texts, source, directory)
        predictor = self.predictor
        inverted_index = (
            predictor.inverted_index if isinstance(predictor, RankingPipeline) else None
        )
        return Glossary(self.senses, vectors, self.encode_texts, inverted_index, bool(self.words))


def _build_predictor(files: ModelDirectory, builder: PredictorBuilder) -> Predictor:
    if not files.has_head:
        return builder.build_decoder()
    if not files.has_decoder:
        return builder.build_retriever(files.lexicon, files.load_prior())
    index = InvertedIndex.load(files.path)
    return builder.build_pipeline(files.load_counts(), index, files.load_rerankers())
