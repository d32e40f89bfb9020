"""Pretrained word vectors: GloVe's text files, and word2vec's text and binary ones."""

import io
import re
from collections.abc import Container, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from headword.core.arrays import Floats
from headword.core.errors import HeadwordError, quote_text
from headword.io.text_files import open_binary

_HEADER = re.compile(rb"(\d+) +(\d{1,5})\s*")
_NUMBERS = re.compile(rb"[\s\d.eE+-]*")
_BLOCK = 2**20

Records = Iterator[tuple[bytes, bytes]]  # a word, and its unparsed vector


def read_word_vectors(path: Path, requested: Container[str]) -> dict[str, Floats]:
    """Return the vectors of the `requested` words, in the file's order.

    Only those are parsed, as a file may hold millions. `Ice_Cream` matches `ice cream`, and a
    lower-case entry takes precedence.
    """
    vectors: dict[str, Floats] = {}
    with open_binary(path) as file:
        try:
            records, width, is_binary = _read_records(file)
            for raw, numbers in records:
                written = raw.decode(errors="replace")
                word = written.lower().replace("_", " ")
                if word in requested and (word not in vectors or written.islower()):
                    cells = np.frombuffer(numbers, "<f4") if is_binary else numbers.split()
                    if len(cells) > width and not _NUMBERS.fullmatch(numbers):
                        continue  # GloVe has a few entries with spaces in them
                    vector = vectors[word] = np.array(cells, np.float32)
                    if len(vector) != width or not np.isfinite(vector).all():
                        raise ValueError(f"{quote_text(written)} does not have {width} numbers")
        except ValueError as error:
            raise HeadwordError(
                f"cannot read {path} as GloVe or word2vec vectors: {error}"
            ) from None
    if not vectors:
        raise HeadwordError(f"{path} has a vector for none of the words")
    return vectors


def _read_records(file: BinaryIO) -> tuple[Records, int, bool]:
    """Return the records, the vectors' dimension, and whether they are binary."""
    start = file.read(_BLOCK).removeprefix(b"\xef\xbb\xbf").lstrip()
    first, _, remainder = start.partition(b"\n")
    if header := _HEADER.fullmatch(first):
        width, start = int(header[2]), remainder
        sample = start.partition(b" ")[2][: 2 * width - 1]  # the minimum size of a text record
        if not _NUMBERS.fullmatch(sample):
            return _read_binary_records(start, file, int(header[1]), width), width, True
    else:
        width = len(first.split()) - 1
        if width < 1 or not _NUMBERS.fullmatch(first.split(None, 1)[1]):
            raise ValueError("its first line is not a word and its numbers")
    lines = (line.split(None, 1) for line in chain(io.BytesIO(start + file.readline()), file))
    return ((line[0], b"".join(line[1:])) for line in lines if line), width, False


def _read_binary_records(start: bytes, file: BinaryIO, count: int, width: int) -> Records:
    record, remainder = re.compile(rb"\n?([^ ]*) (.{%d})" % (4 * width), re.DOTALL), b""
    for block in chain([start], iter(partial(file.read, _BLOCK), b"")):
        data, position = remainder + block, 0
        while match := record.match(data, position):
            yield match[1], match[2]
            position, count = match.end(), count - 1
        remainder = data[position:]
    if count > 0:
        raise ValueError("it is cut short")
