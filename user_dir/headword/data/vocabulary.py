"""Learn or fetch the clue tokenizer, and write fairseq's dictionaries."""

import io
import shutil
import string
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from headword.core.alphabet import SPECIAL_SYMBOLS
from headword.core.errors import HeadwordError
from headword.core.tokenizers import (
    PRETRAINED_FILE,
    SENTENCEPIECE_FILE,
    VOCABULARY_FILE,
    tokenize_moses,
)
from headword.io.hub import fetch_pretrained_file, read_pretrained_vocabulary

BPE_SIZE = 10_000
WORD_SIZE = 100_000
_CHARACTERS = string.ascii_lowercase + string.digits + string.punctuation
MIN_BPE_SIZE = len(_CHARACTERS) + 2  # the word mark and the unknown piece


def write_dictionary(path: Path, symbols: Iterable[str]) -> None:
    lines = (f"{symbol} 1\n" for symbol in symbols if symbol not in SPECIAL_SYMBOLS)
    path.write_text("".join(lines), encoding="utf-8")


def fetch_tokenizer(name: str, directory: Path) -> None:
    path = shutil.copyfile(
        fetch_pretrained_file(name, PRETRAINED_FILE), directory / PRETRAINED_FILE
    )
    numbers = read_pretrained_vocabulary(path)
    write_dictionary(directory / VOCABULARY_FILE, sorted(numbers, key=numbers.__getitem__))


def learn_tokenizer(kind: str, clues: Iterable[str], size: int | None, directory: Path) -> None:
    words: Counter[str] = Counter()
    for chunk, count in Counter(chunk for clue in clues for chunk in clue.split()).items():
        for word in tokenize_moses(chunk):
            words[word] += count
    if kind == "word":
        symbols = [word for word, _ in words.most_common(size or WORD_SIZE)]
    else:
        # On small data, a piece for every word would leave no subwords to share.
        size = size or min(BPE_SIZE, MIN_BPE_SIZE + len(words))
        symbols = _learn_bpe(words, size, directory / SENTENCEPIECE_FILE)
    write_dictionary(directory / VOCABULARY_FILE, symbols)


def _learn_bpe(words: Counter[str], size: int, path: Path) -> list[str]:
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    if size < MIN_BPE_SIZE:
        raise HeadwordError(f"--vocab-size must be at least {MIN_BPE_SIZE} for BPE")
    every_character = Counter(_CHARACTERS)  # so that no clue ever has an unknown piece
    model = io.BytesIO()
    SentencePieceTrainer.Train(
        # Given a file, it would write the file's path into the model, which users share.
        sentence_iterator=(f"{word}\t{n}" for word, n in (words + every_character).items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    path.write_bytes(model.getvalue())
    pieces = SentencePieceProcessor()
    pieces.LoadFromSerializedProto(model.getvalue())
    return [pieces.IdToPiece(number) for number in range(len(pieces))]
