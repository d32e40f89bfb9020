"""The directory that `headword prepare --task cloze` writes."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from headword.cloze.vocabulary import Vocabulary
from headword.data.prepared_directory import SplitDirectory
from headword.io.manifest import DirectoryFormat
from headword.io.pairs import Pair

CLOZE_FORMAT = DirectoryFormat("prepared cloze folder", 1, "headword prepare --task cloze")
SOURCE_LANGUAGE, TARGET_LANGUAGE = "question", "answer"


class Entry(NamedTuple):
    """A question's metadata."""

    answer: str
    candidates: int
    document: int  # a hash
    document_words: int
    source: int  # which of the split's files it came from


class ClozeDirectory(SplitDirectory):
    def __init__(self, path: Path) -> None:
        super().__init__(path, CLOZE_FORMAT)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.path)

    @property
    def vocabulary_hash(self) -> bytes:
        return self.vocabulary.hash

    def read_entries(self, split: str) -> list[Entry]:
        return [Entry(answer, *map(int, numbers)) for answer, *numbers in self._read_cells(split)]

    def read_pairs(self, split: str) -> Iterator[Pair]:
        return (Pair("", entry.answer, 0, entry.source) for entry in self.read_entries(split))
