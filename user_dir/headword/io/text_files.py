"""Read users' text, from files and pipes alike."""

import argparse
import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

import webencodings

from headword.core.errors import HeadwordError, quote_text
from headword.core.limits import MAX_LINE_CHARACTERS

STANDARD_INPUT = Path("-")
UNDECODABLE = "\0"  # replaces bytes that are invalid in the encoding. No text file holds one.

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_CHUNK_BYTES = 2**20
_ERROR_HANDLER = "headword"
_encoding = ContextVar("encoding", default=webencodings.UTF8)

codecs.register_error(_ERROR_HANDLER, lambda error: (UNDECODABLE, error.end))


def add_encoding_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", metavar="NAME", help="of input with no byte-order mark (default UTF-8)"
    )


@contextmanager
def use_encoding(name: str | None) -> Iterator[None]:
    """Within the block, text with no byte-order mark has this encoding, if one is named."""
    try:
        "a".encode(name or "utf-8")  # refuses codecs such as hex
    except (LookupError, ValueError):
        raise HeadwordError(f"the encoding {quote_text(str(name))} is unknown") from None
    named = name and (webencodings.lookup(name) or webencodings.Encoding(name, codecs.lookup(name)))
    token = _encoding.set(named or _encoding.get())
    try:
        yield
    finally:
        _encoding.reset(token)


def describe_decoding_error() -> str:
    return (
        f"the text is not valid {_encoding.get().name.upper()}: save it as UTF-8, or name its "
        "encoding, as in --encoding windows-1252"
    )


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, it leaves U+0085, U+2028 and form feeds within a line."""
    return re.split(r"\r\n?|\n", text)


def check_decoded(text: str, name: object, first_line: int = 1) -> str:
    if (index := text.find(UNDECODABLE)) >= 0:
        line = first_line + len(split_lines(text[:index])) - 1
        raise HeadwordError(f"{name}, line {line}: {describe_decoding_error()}")
    return text


def get_format_suffix(path: Path) -> str:
    """`clues.json.tsv.gz` has the format `.tsv`."""
    is_compressed = path.suffix.lower() in _OPENERS
    return Path(path.stem if is_compressed else path.name).suffix.lower()


def decode_bytes(data: bytes) -> str:
    """The result may hold UNDECODABLE."""
    text: str = webencodings.decode(data, _encoding.get(), _ERROR_HANDLER)[0]
    return text


def read_text(path: Path, max_bytes: int | None = None) -> str:
    """Line endings are kept. A file past `max_bytes` is refused unread."""
    data = read_start(path, -1 if max_bytes is None else max_bytes + 1)
    if max_bytes is not None and len(data) > max_bytes:
        raise HeadwordError(f"{path} is past the limit of {max_bytes:,} bytes")
    return check_decoded(decode_bytes(data), path)


def read_start(path: Path, max_bytes: int) -> bytes:
    with open_binary(path) as file:
        return file.read(max_bytes)


def read_lines(path: Path, allow_undecodable: bool = False) -> Iterator[str]:
    """Stream the lines without their endings. Only CR and LF end a line."""
    for block in read_blocks(path, allow_undecodable):
        yield from block.removesuffix("\n").split("\n")


def read_blocks(path: Path, allow_undecodable: bool = False) -> Iterator[str]:
    """Stream runs of whole lines as they arrive, with each line ending as LF."""
    line = 1
    for block in _split_at_lines(path):
        if len(block) > MAX_LINE_CHARACTERS:
            raise HeadwordError(f"{path}, line {line}: past {MAX_LINE_CHARACTERS:,} characters")
        yield block if allow_undecodable else check_decoded(block, path, line)
        line += block.count("\n")


def _split_at_lines(path: Path) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    size = 0
    with open_binary(path) as file:
        chunks = iter(partial(file.read1, _CHUNK_BYTES), b"")
        texts, _ = webencodings.iter_decode(chunks, _encoding.get(), _ERROR_HANDLER)
        for text in map(newlines.decode, texts):
            finished, newline, rest = text.rpartition("\n")
            if newline:
                yield "".join([*unfinished, finished, newline])
                unfinished, size = [], 0
            unfinished.append(rest)
            if (size := size + len(rest)) > MAX_LINE_CHARACTERS:
                break
    if last := "".join(unfinished):
        yield last


@contextmanager
def open_binary(path: Path) -> Iterator[io.BufferedReader]:
    """Open a plain, .gz, .bz2 or .xz file, or standard input."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        is_piped = path == STANDARD_INPUT
        with (
            open(sys.stdin.fileno(), "rb", closefd=False)
            if is_piped
            else opener(path, "rb") as file
        ):
            yield file
    except HeadwordError:
        raise
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise HeadwordError(f"cannot read {path}: {reason}") from None
