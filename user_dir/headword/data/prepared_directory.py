"""The directory that `headword prepare` writes and the fairseq commands read."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT
from headword.core.text import extract_letters
from headword.io.manifest import CACHE, TEXT_DIRECTORY, DirectoryFormat
from headword.io.pairs import Pair
from headword.io.vocabulary_files import COUNTS_FILE, VocabularyFiles
from headword.ranking.inverted_index import InvertedIndex

PREPARED_FORMAT = DirectoryFormat("prepared folder", 2, "headword prepare")
SOURCE_LANGUAGE, TARGET_LANGUAGE = "gloss", "head"
GENERATIONS_FILE = "generations.npy"


class RowColumns(NamedTuple):
    answer_ids: NDArray[np.int64]  # the entry, or ABSENT
    sources: NDArray[np.int64]
    times_in_training: NDArray[np.int64]


class SplitDirectory:
    """The base class of both tasks' prepared directories."""

    def __init__(self, path: Path, directory_format: DirectoryFormat) -> None:
        self.path = path
        self.manifest = directory_format.read(path)
        if lost := [name for name in self.manifest["files"] if not (path / name).exists()]:
            raise HeadwordError(f"{path} has lost {lost[0]}: run `headword prepare` again")
        self.splits: dict[str, int] = self.manifest["splits"]

    def check_split(self, split: str) -> None:
        if split not in self.splits:
            raise HeadwordError(
                f"{self.path} has no split {split!r}, only {', '.join(self.splits)}"
                if self.splits
                else f"{self.path} has no rows: add some with `headword prepare --vocab-from`"
            )

    def read_pairs(self, split: str) -> Iterator[Pair]:
        """In the order of fairseq's row numbers."""
        raise NotImplementedError

    def _read_cells(self, split: str) -> Iterator[list[str]]:
        self.check_split(split)
        with get_pairs_path(self.path, split).open(encoding="utf-8") as lines:
            next(lines)
            yield from (line.split("\t") for line in lines)


class PreparedDirectory(SplitDirectory, VocabularyFiles):
    def __init__(self, path: Path) -> None:
        super().__init__(path, PREPARED_FORMAT)

    @cached_property
    def counts(self) -> NDArray[np.int32]:
        """[entry, indexed training file]: how often each answer occurs, repeats included."""
        counts: NDArray[np.int32] = np.load(self.path / COUNTS_FILE)["counts"]
        return counts

    @property
    def is_derived(self) -> bool:
        """Whether it was prepared with --vocab-from."""
        return GENERATIONS_FILE in self.manifest["files"]

    @cached_property
    def generations(self) -> NDArray[np.uint8]:
        """[entry]: 0 in the first directory, and one more for each --vocab-from that added it."""
        if not self.is_derived:
            return np.zeros(len(self.lexicon), np.uint8)
        generations: NDArray[np.uint8] = np.load(self.path / GENERATIONS_FILE)
        return generations

    def read_columns(self, split: str) -> RowColumns:
        entries = {
            extract_letters(display): entry for entry, display in enumerate(self.lexicon.displays)
        }
        rows = (
            (entries.get(extract_letters(answer), ABSENT), int(source), int(count))
            for _, answer, count, source in self._read_cells(split)
        )
        return RowColumns(*np.fromiter(rows, np.dtype((np.int64, 3))).T)

    def load_index(self) -> InvertedIndex:
        def build_index(directory: Path) -> None:
            pairs = (
                pair for pair in self.read_pairs("train") if pair.source < self.counts.shape[1]
            )
            InvertedIndex.from_pairs(pairs, self.lexicon).save(directory)

        return InvertedIndex.load(
            self.path if self.is_derived else self.load_cached("memory", build_index)
        )

    @cached_property
    def vocabulary_hash(self) -> bytes:
        return hashlib.sha256("\n".join(self.tokenizer.symbols).encode()).digest()

    def load_cached(self, name: str, build: Callable[[Path], None]) -> Path:
        """Return a directory under cache/, which `build` fills on first use."""
        directory = self.path / CACHE / name
        if not directory.exists():
            directory.parent.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=directory.parent) as scratch:
                (partial := Path(scratch) / name).mkdir()
                build(partial)
                with suppress(OSError):  # another rank has finished first
                    partial.rename(directory)
        return directory

    def read_pairs(self, split: str) -> Iterator[Pair]:
        for clue, answer, times, source in self._read_cells(split):
            yield Pair(clue, answer, int(times), int(source))


def get_pairs_path(directory: Path, split: str) -> Path:
    return directory / TEXT_DIRECTORY / f"{split}.tsv"
