"""`headword prepare --vocab-from`: extend a trained model's data with new rows and answers."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from headword.core.errors import HeadwordError
from headword.core.lexicon import Lexicon
from headword.data.prepared_directory import GENERATIONS_FILE, PreparedDirectory
from headword.io.model_directory import MODEL_FORMAT, ModelDirectory, decompress_counts
from headword.io.pairs import Pair
from headword.ranking.inverted_index import InvertedIndex


class BaseDirectory:
    """New rows are added to the base's last source, as its reranker has no weights for a new
    one."""

    def __init__(self, path: Path) -> None:
        self.files = (
            ModelDirectory(path) if MODEL_FORMAT.is_format_of(path) else PreparedDirectory(path)
        )
        if isinstance(self.files, PreparedDirectory):
            self.counts = self.files.counts
        else:
            self.counts = decompress_counts(self.files.load_counts()).round().astype(np.int32)

    def _load_index(self) -> InvertedIndex:
        if isinstance(self.files, PreparedDirectory):
            return self.files.load_index()
        if self.files.has_head and self.files.has_decoder:
            return InvertedIndex.load(self.files.path)
        return InvertedIndex.from_pairs([], self.files.lexicon)

    def extend_lexicon(self, added: Lexicon) -> Lexicon:
        """Known answers keep their display forms."""
        known = self.files.lexicon
        return (
            Lexicon.from_words(chain(added.cased_displays, known.cased_displays))
            if added
            else known
        )

    def extend_counts(self, added: NDArray[np.int32], lexicon: Lexicon) -> NDArray[np.int32]:
        counts = np.zeros((len(lexicon), self.counts.shape[1]), np.int32)
        counts[lexicon.find_ids(self.files.lexicon)] = self.counts
        counts[:, -1] += added.sum(1)
        return counts

    def write_extension(self, pairs: Iterable[Pair], lexicon: Lexicon, directory: Path) -> None:
        """Write the generations and the inverted index. The base's text is not there to rebuild
        it."""
        base, entries = self.files, lexicon.find_ids(self.files.lexicon)
        inherited = (
            base.generations if isinstance(base, PreparedDirectory) else np.zeros(1, np.uint8)
        )
        if (generation := int(inherited.max()) + 1) > np.iinfo(np.uint8).max:
            raise HeadwordError("--vocab-from: export the model, and start from its directory")
        generations = np.full(len(lexicon), generation, np.uint8)
        generations[entries] = inherited
        np.save(directory / GENERATIONS_FILE, generations)
        inverted_index = self._load_index()
        added = [pair._replace(source=self.counts.shape[1] - 1) for pair in pairs]
        if added or len(entries) < len(lexicon):
            inverted_index = inverted_index.extend(added, lexicon, entries)
        inverted_index.save(directory)
