"""Crossword Compiler's .jpz: XML, often zipped."""

import html.entities
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from xml.etree import ElementTree

from headword.core.errors import HeadwordError, quote_text
from headword.grid.formats.common import (
    NOT_A_PUZZLE,
    add_bars,
    append_enumeration,
    parse_cell_letters,
    parse_color,
    parse_direction,
    parse_solutions,
    select_details,
)
from headword.grid.formats.markup import ENTITY, clean_text, strip_html
from headword.grid.puzzle import Cells, Entry, Layout, Puzzle, PuzzleFile

_SIDES = ("top", "right", "bottom", "left")
_BREAK_TAGS = ("br", "p", "div", "li")
_DETAIL_PATHS = {
    "intro": "{*}instructions",
    "notes": "{*}metadata/{*}description",
    "editor": "{*}metadata/{*}editor",
    "publisher": "{*}metadata/{*}publisher",
}
_DECLARATION = re.compile(rb"""<\?xml[^>]*encoding=["']((?!utf-?16)[\w-]+)""", re.I)
_AMPERSAND = re.compile(rf"<!\[CDATA\[(?:.*?\]\]>|.*)|({ENTITY.pattern})|&", re.DOTALL)
_ESCAPED_HTML = re.compile(rf"</\w+>|<br ?/?>|{ENTITY.pattern}", re.I)


def get_declared_encoding(data: bytes) -> str | None:
    return match[1].decode() if (match := _DECLARATION.match(data)) else None


def unzip_puzzle(data: bytes, max_bytes: int) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = (m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename)
        if not (first := next(members, None)):
            raise HeadwordError(NOT_A_PUZZLE)
        if first.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # other methods cannot be decompressed with a size limit
            raise HeadwordError("the zip file is not deflated")
        with archive.open(first) as file:
            return file.read(max_bytes)


def read_jpz(text: str) -> PuzzleFile:
    if "<!ENTITY" in text:
        raise HeadwordError("the XML declares entities, which a puzzle has no use for")
    root = ElementTree.fromstring(_AMPERSAND.sub(_escape_entity, text))
    if (body := root.find(".//{*}rectangular-puzzle")) is None:
        raise HeadwordError(NOT_A_PUZZLE)
    if (grid := body.find("{*}crossword/{*}grid")) is None:
        kind = body[-1].tag.rpartition("}")[2]
        raise HeadwordError(f"it is a jpz {quote_text(kind)}, not a crossword")
    layout = Layout(int(grid.attrib["width"]), int(grid.attrib["height"]))
    cells = {_parse_span(cell, layout)[0]: cell.attrib for cell in grid.iterfind("{*}cell")}
    # A cell of type clue holds either a prefilled letter or, in an arrow word, a clue.
    prefilled = {n for n, c in cells.items() if c.get("type") == "clue" and c.get("solution")}
    is_open = prefilled | {n for n, cell in cells.items() if cell.get("type", "letter") == "letter"}
    sides = [
        (n, s[0]) for n, cell in cells.items() for s in _SIDES if cell.get(f"{s}-bar") == "true"
    ]
    layout = add_bars(replace(layout, blocks=frozenset(range(layout.size)) - is_open), sides)

    words = {
        word.get("id"): sum(
            (_parse_span(part, layout) for part in [word, *word] if part.get("x")), ()
        )
        for word in body.iterfind("{*}crossword/{*}word")
    }
    entries = [
        Entry(
            re.split(r"[,/]", clue.get("number", ""))[0].strip(),
            parse_direction(_get_text(clues.find("{*}title"))),
            words[clue.get("word")],
            append_enumeration(_get_text(clue), clue.get("format")),
        )
        for clues in body.iterfind("{*}crossword/{*}clues")
        for clue in clues.iterfind("{*}clue")
        if not clue.get("is-link")  # the entry that it continues has these cells already
    ]
    # A hint is a letter of the solution that the puzzle shows from the start.
    given = prefilled | {n for n in is_open if cells[n].get("hint") == "true"}
    shown = {n: cell.get("solution" if n in given else "solve-state") for n, cell in cells.items()}
    colors = {n: parse_color(cells[n].get("background-color")) for n in sorted(is_open)}
    puzzle = Puzzle(
        layout,
        tuple(entries),
        letters := parse_cell_letters(shown.items(), layout),
        frozenset(n for n, cell in cells.items() if cell.get("background-shape") == "circle"),
        title=_get_text(body.find("{*}metadata/{*}title")),
        author=_get_text(body.find("{*}metadata/{*}creator")),
        copyright=_get_text(body.find("{*}metadata/{*}copyright")),
        details=select_details(
            {name: _get_text(body.find(path)) for name, path in _DETAIL_PATHS.items()}
        ),
        given=frozenset(given & letters.keys()),
        voids=frozenset(n for n in layout.blocks if cells.get(n, {}).get("type", "void") == "void"),
        colors={n: color for n, color in colors.items() if color},
    )
    solutions = ((n, [cell.get("solution")]) for n, cell in cells.items())
    return PuzzleFile(puzzle, parse_solutions(solutions, layout))


def _escape_entity(match: re.Match[str]) -> str:
    """Publishers use HTML's entities, and bare ampersands, which XML does not allow."""
    if match[0].startswith(("<", "&#")):
        return match[0]
    text = html.entities.html5.get(match[0][1:], match[0])
    return "".join(f"&#{ord(character)};" for character in text)


def _get_text(element: ElementTree.Element | None) -> str:
    """Some programs escape a clue's HTML, and do not nest it."""
    text = "" if element is None else "".join(_iterate_text(element))
    return strip_html(text) if _ESCAPED_HTML.search(text) else clean_text(text)


def _iterate_text(element: ElementTree.Element) -> Iterator[str]:
    gap = " " * (element.tag.rpartition("}")[2].lower() in _BREAK_TAGS)
    yield gap + (element.text or "")
    for child in element:
        yield from _iterate_text(child)
        yield child.tail or ""
    yield gap


def _parse_span(element: ElementTree.Element, layout: Layout) -> Cells:
    """x and y count from 1, and either may be a range such as 3-7."""
    axes = []
    for name, size in (("x", layout.width), ("y", layout.height)):
        first, last = (int(end) - 1 for end in (element.attrib[name].split("-") * 2)[:2])
        if not (0 <= first < size and 0 <= last < size):
            raise HeadwordError("a cell lies outside the grid")
        axes.append(range(first, last + 1) if first <= last else range(first, last - 1, -1))
    return tuple(y * layout.width + x for y in axes[1] for x in axes[0])
