"""Clues to subwords, and subwords to token ids."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

from headword.core.alphabet import END, SPECIAL_SYMBOLS, UNKNOWN
from headword.core.errors import HeadwordError
from headword.core.limits import MAX_CLUE_TOKENS

VOCABULARY_FILE = "dict.gloss.txt"
SENTENCEPIECE_FILE = "sentencepiece.model"
PRETRAINED_FILE = "tokenizer.json"
_CACHED_WORDS = 2**19


@cache
def _load_moses() -> Callable[..., list[str]]:
    from sacremoses import MosesTokenizer

    tokenize: Callable[..., list[str]] = MosesTokenizer("en").tokenize
    return tokenize


@lru_cache(maxsize=_CACHED_WORDS)
def tokenize_moses(chunk: str) -> list[str]:
    """Moses is slow, so it runs once for each distinct chunk, and never on a plain word."""
    return [chunk] if chunk.isalnum() else _load_moses()(chunk, escape=False)


class ClueTokenizer(ABC):
    """Loaded from a prepared directory or a model directory. Its input is a normalized clue."""

    files: tuple[str, ...] = (VOCABULARY_FILE,)
    fairseq_names: ClassVar[dict[str, str]] = {"tokenizer": "moses"}  # the equivalent flags

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    @abstractmethod
    def tokenize(self, clue: str) -> list[str]: ...

    def join(self, pieces: Sequence[str]) -> str:
        """Detokenize for display."""
        return " ".join(pieces)

    @cached_property
    def symbols(self) -> list[str]:
        lines = (self.directory / VOCABULARY_FILE).read_text(encoding="utf-8").split("\n")[:-1]
        return [*SPECIAL_SYMBOLS, *(line.rpartition(" ")[0] for line in lines)]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def encode(self, clue: str, truncate_at: int | None = None) -> list[int]:
        """Return the token ids that fairseq-preprocess would write."""
        pieces = self.tokenize(clue)[:truncate_at]
        if len(pieces) > MAX_CLUE_TOKENS:
            raise HeadwordError(
                f"the clue has {len(pieces):,} tokens, and the limit is {MAX_CLUE_TOKENS}"
            )
        return [*(self._numbers.get(piece, UNKNOWN) for piece in pieces), END]


class WordTokenizer(ClueTokenizer):
    def tokenize(self, clue: str) -> list[str]:
        return [word for chunk in clue.split() for word in tokenize_moses(chunk)]


class BpeTokenizer(ClueTokenizer):
    files = (VOCABULARY_FILE, SENTENCEPIECE_FILE)
    fairseq_names: ClassVar[dict[str, str]] = {"tokenizer": "moses", "bpe": "sentencepiece"}

    def __init__(self, directory: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__(directory)
        self._model = SentencePieceProcessor()
        self._model.LoadFromSerializedProto((directory / SENTENCEPIECE_FILE).read_bytes())
        self._split = lru_cache(maxsize=_CACHED_WORDS)(self._split_chunk)

    def tokenize(self, clue: str) -> list[str]:
        return [piece for chunk in clue.split() for piece in self._split(chunk)]

    def join(self, pieces: Sequence[str]) -> str:
        return "".join(pieces).replace("▁", " ").strip()

    def _split_chunk(self, chunk: str) -> list[str]:
        return list(self._model.EncodeAsPieces(" ".join(tokenize_moses(chunk))))


class PretrainedTokenizer(ClueTokenizer):
    files = (VOCABULARY_FILE, PRETRAINED_FILE)
    fairseq_names: ClassVar[dict[str, str]] = {}

    def __init__(self, directory: Path) -> None:
        from tokenizers import Tokenizer

        super().__init__(directory)
        tokenizer = Tokenizer.from_file(str(directory / PRETRAINED_FILE))
        tokenizer.padding = tokenizer.truncation = None
        self._model: Any = tokenizer.compile()

    def tokenize(self, clue: str) -> list[str]:
        encoding = self._model.encode(clue, add_special_tokens=False, encode_special_tokens=True)
        return list(self._model.decode_tokens(encoding.ids))

    def join(self, pieces: Sequence[str]) -> str:
        text = " ".join(pieces)
        if "Ġ" in text:  # byte-level BPE marks the starts of words, and WordPiece the rest
            return text.replace(" ", "").replace("Ġ", " ")
        return text.replace(" ##", "")


TOKENIZERS: dict[str, type[ClueTokenizer]] = {
    "bpe": BpeTokenizer,
    "word": WordTokenizer,
    "pretrained": PretrainedTokenizer,
}
