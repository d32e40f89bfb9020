"""Puzzle files: .puz, .ipuz, .jpz, .xd and XWord Info JSON."""

import json
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import ParseError

from headword.core.errors import HeadwordError
from headword.core.limits import MAX_PUZZLE_BYTES
from headword.grid.formats.common import NOT_A_PUZZLE
from headword.grid.formats.ipuz import read_ipuz
from headword.grid.formats.jpz import get_declared_encoding, read_jpz, unzip_puzzle
from headword.grid.formats.puz import PUZ_MARK, read_puz
from headword.grid.formats.xd import read_xd, split_sections
from headword.grid.formats.xwordinfo import read_xwordinfo
from headword.grid.puzzle import PuzzleFile
from headword.io.text_files import (
    check_decoded,
    decode_bytes,
    get_format_suffix,
    read_lines,
    read_start,
    use_encoding,
)

SUFFIXES = (".puz", ".ipuz", ".jpz", ".xd", ".json")
_JSON = re.compile(r"(?:\w+\()?\s*(\{.*)", re.DOTALL)  # ipuz allows a call around it
_IPUZ_MARK = re.compile(r'ipuz\.org|"puzzle"\s*:\s*\[')
_XWORDINFO_MARK = re.compile(r'"(?:grid|gridnums|acrossmap)"\s*:')
_MALFORMED = (
    *(AssertionError, AttributeError, LookupError, TypeError, ValueError, ArithmeticError),
    *(RuntimeError, EOFError, ParseError, struct.error, zipfile.BadZipFile, zlib.error),
)


def read_puzzle(path: str | os.PathLike[str], encoding: str | None = None) -> PuzzleFile:
    """Raises HeadwordError if the file is not a crossword that can be solved."""
    data = read_start(Path(path), MAX_PUZZLE_BYTES + 1)
    try:
        with use_encoding(encoding):
            return replace(parse_puzzle(data), path=Path(path))
    except HeadwordError as error:
        raise HeadwordError(f"{path}: {error}") from None


def read_puzzles(path: Path) -> Iterator[tuple[str, PuzzleFile | HeadwordError]]:
    """Yield each named puzzle of a file, a directory or a .jsonl file, or else its error."""
    if path.is_dir():
        if not (files := sorted(p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES)):
            yield str(path), HeadwordError("the directory has no puzzle files")
        for file in files:
            yield from read_puzzles(file)
        return
    try:
        if get_format_suffix(path) != ".jsonl":
            yield (
                str(path),
                replace(parse_puzzle(read_start(path, MAX_PUZZLE_BYTES + 1)), path=path),
            )
            return
        for number, line in enumerate(read_lines(path, allow_undecodable=True), 1):
            try:
                if line.strip():
                    yield f"{path}:{number}", replace(parse_puzzle(line), path=path)
            except HeadwordError as error:
                yield f"{path}:{number}", error
    except HeadwordError as error:
        yield str(path), error


def parse_puzzle(data: bytes | str) -> PuzzleFile:
    """Detect the format from the content, since downloads are often misnamed."""
    try:
        if (
            isinstance(data, bytes)
            and data.startswith(b"PK\x03\x04")
            and len(data) <= MAX_PUZZLE_BYTES
        ):
            data = unzip_puzzle(data, MAX_PUZZLE_BYTES + 1)
        if len(data) > MAX_PUZZLE_BYTES:
            raise HeadwordError(f"it is past the limit for a puzzle, {MAX_PUZZLE_BYTES:,} bytes")
        if isinstance(data, str):
            return _parse_text(data)
        if PUZ_MARK in data:
            return read_puz(data)
        with use_encoding(get_declared_encoding(data)):
            return _parse_text(decode_bytes(data))
    except HeadwordError:
        raise
    except _MALFORMED as error:
        detail = f"no {error}" if isinstance(error, KeyError) else str(error)
        raise HeadwordError(f"the puzzle is damaged or incomplete: {detail[:80]!r}") from None


def _parse_text(text: str) -> PuzzleFile:
    if not text.strip():
        raise HeadwordError("the file is empty")
    if not (read := _select_reader(text.strip())):
        raise HeadwordError(NOT_A_PUZZLE)
    check_decoded(text, "the puzzle")
    source = read()
    cells = frozenset(cell for cell, options in source.solutions.items() if len(options[0]) > 1)
    return replace(source, puzzle=replace(source.puzzle, rebus_cells=cells))


def _select_reader(text: str) -> Callable[[], PuzzleFile] | None:
    if text.startswith("<") and "rectangular-puzzle" in text:
        return partial(read_jpz, text)
    if match := _JSON.fullmatch(text):
        is_puzzle = _IPUZ_MARK.search(text) or (_XWORDINFO_MARK.search(text) and '"size"' in text)
        return partial(_read_json, match[1].rstrip("); \t\r\n")) if is_puzzle else None
    sections = split_sections(text)
    return partial(read_xd, sections) if sections else None


def _parse_number(text: str) -> float:
    """The label 1.0 is the label 1."""
    return int(number) if (number := float(text)).is_integer() else number


def _read_json(text: str) -> PuzzleFile:
    document = json.loads(text, strict=False, parse_float=_parse_number)
    is_ipuz = "kind" in document or "puzzle" in document
    return read_ipuz(document) if is_ipuz else read_xwordinfo(document)
