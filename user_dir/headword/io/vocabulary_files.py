"""The files beside a network that a prepared directory and a model directory both hold."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

from headword.core.lexicon import Lexicon
from headword.core.tokenizers import TOKENIZERS, ClueTokenizer
from headword.io.migrations import infer_common_words

LEXICON_FILE = "lexicon.txt"
COMMON_WORDS_FILE = "common-words.txt"  # a lexicon that an enumeration may split an answer into
VARIANTS_FILE = "variants.txt"  # entries' display forms with other word breaks
PHRASES_FILE = "phrases.txt"  # lower-case display forms outside the lexicon, to complete blanks
COUNTS_FILE = "counts.npz"


class VocabularyFiles:
    """Without a file of phrases, a model does not complete blanks."""

    path: Path
    manifest: dict[str, Any]

    @cached_property
    def tokenizer(self) -> ClueTokenizer:
        return TOKENIZERS[self.manifest["tokenizer"]](self.path)

    @cached_property
    def lexicon(self) -> Lexicon:
        lexicon = Lexicon.load(self.path / LEXICON_FILE)
        if COMMON_WORDS_FILE in self.manifest["files"]:
            lexicon.common_words = Lexicon.load(self.path / COMMON_WORDS_FILE)
        else:
            lexicon.common_words = infer_common_words(lexicon)
        if VARIANTS_FILE in self.manifest["files"]:
            lexicon.variants = Lexicon.load(self.path / VARIANTS_FILE)
        return lexicon

    @cached_property
    def phrases(self) -> bytes | None:
        is_stored = PHRASES_FILE in self.manifest["files"]
        return (self.path / PHRASES_FILE).read_bytes() if is_stored else None

    def copy_vocabulary(self, output_directory: Path) -> None:
        """Copy the tokenizer, the common words, the variants and the phrases."""
        for name in (*self.tokenizer.files, COMMON_WORDS_FILE, VARIANTS_FILE, PHRASES_FILE):
            if name in self.manifest["files"]:
                shutil.copyfile(self.path / name, output_directory / name)
