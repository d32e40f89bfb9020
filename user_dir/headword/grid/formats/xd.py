"""The .xd text format, with headings or without."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from headword.core.errors import HeadwordError, quote_text
from headword.grid.formats.common import (
    SHADING,
    add_bars,
    build_numbered_entries,
    format_iso_date,
    parse_cell_letters,
    parse_color,
    parse_solutions,
    select_details,
)
from headword.grid.formats.markup import strip_xd_markup
from headword.grid.puzzle import ACROSS, DETAILS, DOWN, Entry, Layout, Puzzle, PuzzleFile
from headword.io.text_files import split_lines

_HEADING = re.compile(r"##\s+(\w+)")
_CLUE = re.compile(r"(?:([A-Za-z]?)(\d+)\.|([AD])(\d+)[:)]?\s(?!\^))(.*)")
_IGNORED_LINE = re.compile(r"\w+ \^|#|//|(?:across|down):?$", re.I)  # metadata and comments
_ANSWER_MARK = re.compile(r" ~(?: |$)|~(?=[A-Z|]+$)")
_STYLE = re.compile(r"([^{}]*)\{([^{}]*)\}")
_DIRECTIONS = {"A": (ACROSS,), "D": (DOWN,), "": (ACROSS, DOWN)}  # a uniclue has no letter
_BLOCKS, _VOIDS, _BLANKS = "#\u25a0", "_\uff3f", ".?"

EntryName = tuple[str, str]  # a number and a direction


@dataclass
class Sections:
    """The non-empty lines of each."""

    metadata: list[str] = field(default_factory=list)
    grid: list[str] = field(default_factory=list)
    clues: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    start: list[str] = field(default_factory=list)
    design: list[str] = field(default_factory=list)


def split_sections(text: str) -> Sections | None:
    """Return None if the text is not xd."""
    lines = [line.strip() for line in split_lines(_remove_comments(text))]
    sections, lines = Sections(), list(filter(None, lines))
    if any((match := _HEADING.fullmatch(line)) and match[1].lower() == "grid" for line in lines):
        current = sections.metadata
        for line in lines:
            if heading := _HEADING.fullmatch(line):
                current = vars(sections).get(heading[1].lower(), [])
            else:
                current.append(line)
        return sections if sections.grid else None
    # The sections are told by their lines, since editors merge the blank lines between them.
    first_clue = next((n for n, line in enumerate(lines) if _CLUE.fullmatch(line)), len(lines))
    rows = takewhile(lambda line: not re.search(r"[\s:]", line), reversed(lines[:first_clue]))
    sections.grid = list(rows)[::-1]
    sections.metadata = lines[: first_clue - len(sections.grid)]
    # Notes follow the clues, and may be numbered.
    has_letters = any(_CLUE.fullmatch(line) and line[0] in "AD" for line in lines)
    clue_rows = (
        n
        for n, line in enumerate(lines)
        if _CLUE.fullmatch(line) and line[0].isalpha() == has_letters
    )
    last_clue = max(clue_rows, default=len(lines))
    sections.clues = lines[first_clue : last_clue + 1]
    sections.notes = [line for line in lines[last_clue + 1 :] if not _IGNORED_LINE.match(line)]
    has_metadata = any(line.lower().startswith("title:") for line in sections.metadata)
    is_rectangle = len(sections.grid) > 1 and len(set(map(len, sections.grid))) == 1
    return (
        sections
        if sections.grid and has_metadata + is_rectangle + has_letters + bool(sections.clues) > 1
        else None
    )


def _remove_comments(text: str) -> str:
    first, *parts = text.split("<!--")
    return first + "".join(
        part.partition("-->")[2] if "-->" in part else f"<!--{part}" for part in parts
    )


def read_xd(sections: Sections) -> PuzzleFile:
    if len({len(row) for row in sections.grid}) > 1:
        raise HeadwordError("the rows of the .xd grid differ in length")
    pairs = (line.partition(":") for line in sections.metadata)
    headers = {name.strip().lower(): value.strip() for name, _, value in pairs}
    cells, styles = "".join(sections.grid), _parse_design(sections)
    clues = list(_parse_clue_lines(sections.clues))
    layout = _build_layout(sections.grid, styles, clues)
    texts, answers = dict[EntryName, str](), dict[EntryName, str]()
    for name, (text, *answer) in _name_clues(clues, layout):
        texts[name] = " / ".join(filter(None, [texts.get(name), strip_xd_markup(text)]))
        answers[name] = "".join(answer[:1]).strip().partition(" ")[0].replace("|", "")
    special = {
        cell for cell, letter in enumerate(cells) if letter.islower() and "special" in headers
    }
    is_shaded = headers.get("special", "").lower() == "shaded"
    circles = {cell for cell, style in styles.items() if style.get("background") == "circle"}
    given = parse_cell_letters(
        _read_cells(sections.start, layout), layout, _BLOCKS + _VOIDS + _BLANKS
    )
    details = {name: headers.get(name, "") for name in DETAILS}
    details["notes"] = " ".join(
        [details["notes"] or headers.get("description", ""), *sections.notes]
    )
    puzzle = Puzzle(
        layout,
        entries := build_numbered_entries(layout, texts),
        given,
        frozenset(circles | (set() if is_shaded else special)),
        title=strip_xd_markup(headers.get("title", "")),
        author=strip_xd_markup(headers.get("author", "")),
        copyright=strip_xd_markup(headers.get("copyright", "")),
        date=format_iso_date(headers.get("date")),
        details=select_details({name: strip_xd_markup(text) for name, text in details.items()}),
        given=frozenset(given),
        voids=frozenset(cell for cell, mark in enumerate(cells) if mark in _VOIDS),
        colors=dict.fromkeys(special if is_shaded else (), SHADING) | _get_colors(styles),
    )
    rebuses = _parse_rebuses(headers.get("rebus", ""))
    solved = {
        n: rebuses.get(c, [c]) for n, c in enumerate(cells) if c in rebuses or c not in _BLANKS
    }
    return PuzzleFile(
        puzzle, parse_solutions((_spell_answers(entries, answers) | solved).items(), layout)
    )


def _parse_clue_lines(lines: Sequence[str]) -> Iterator[re.Match[str]]:
    """Other text among the clues may be the rest of one, so it is not skipped."""
    stray = None
    for line in lines:
        if clue := _CLUE.fullmatch(line):
            if stray:
                raise HeadwordError(f"the line {quote_text(stray)} is not a clue such as `A1. Pet`")
            yield clue
        elif not _IGNORED_LINE.match(line):
            stray = stray or line


def _build_layout(
    grid: Sequence[str], styles: Mapping[int, Mapping[str, str]], clues: Sequence[re.Match[str]]
) -> Layout:
    """A dot is a blank cell in one dialect and a block in another. The clues' numbers decide."""
    sides = [
        (cell, side[0])
        for cell, style in styles.items()
        for side in ("top", "right", "bottom", "left")
        if style.get(f"bar-{side}") == "true"
    ]
    cells, layouts = "".join(grid), []
    for marks in (_BLOCKS + _VOIDS, _BLOCKS + _VOIDS + "."):
        blocks = frozenset(cell for cell, mark in enumerate(cells) if mark in marks)
        layouts.append(add_bars(Layout(len(grid[0]), len(grid), blocks), sides))

    def count_mismatches(layout: Layout) -> tuple[int, int]:
        runs, names = (
            {run[:2] for run in layout.runs},
            {name for name, _ in _name_clues(clues, layout)},
        )
        return len(names - runs), len(runs - names)

    return min(layouts, key=count_mismatches)


def _name_clues(
    clues: Sequence[re.Match[str]], layout: Layout
) -> Iterator[tuple[EntryName, list[str]]]:
    """Yield (number, direction), with the clue's text and then its answers."""
    runs = {run[:2] for run in layout.runs}
    for clue in clues:
        letter, number = (clue[1] or clue[3] or "").upper(), (clue[2] or clue[4]).lstrip("0")
        names = [(number, direction) for direction in _DIRECTIONS.get(letter, (letter,))]
        for name in [name for name in names if name in runs] or names[:1]:
            yield name, _ANSWER_MARK.split(clue[5])


def _spell_answers(
    entries: Sequence[Entry], answers: Mapping[EntryName, str]
) -> dict[int, list[str]]:
    """A blank grid may have its solution on the clue lines."""
    return {
        cell: [letter]
        for entry in entries
        if len(answer := answers.get((entry.number, entry.direction), "")) == len(entry.cells)
        for cell, letter in zip(entry.cells, answer, strict=True)
        if letter not in _BLANKS
    }


def _parse_rebuses(text: str) -> dict[str, list[str]]:
    """`1=HEART 2=EIGHT|8`, or `34=AB|CD`, which gives each of two keys a letter of each option."""
    rebuses: dict[str, list[str]] = {}
    for rule in re.split(r"\s+|(?<!\\),", text):
        keys, _, value = rule.partition("=")
        for option in re.split(r"(?<!\\)\|", value):
            segments = re.findall(r"\([^()]*\)|\\?.", option) if len(keys) > 1 else [option]
            for key, segment in zip(keys, segments, strict=False):
                rebuses.setdefault(key, []).append(re.sub(r"\\(.)|[()]", r"\1", segment))
    return rebuses


def _parse_design(sections: Sections) -> dict[int, dict[str, str]]:
    """Return the style properties of each cell that has any."""
    rules, brace, rows = re.sub("</?style>", "", "\n".join(sections.design)).rpartition("}")
    styles: dict[str, dict[str, str]] = {}
    for rule in filter(None, map(_STYLE.match, re.split("(?<=})", rules + brace))):
        pairs = (declaration.partition(":") for declaration in rule[2].lower().split(";"))
        properties = {name.strip(): value.strip() for name, _, value in pairs}
        for key in rule[1].split(","):
            styles.setdefault(key.strip(), {}).update(properties)
    layout = Layout(len(sections.grid[0]), len(sections.grid))
    return {cell: styles[key] for cell, key in _read_cells(rows.split(), layout) if key in styles}


def _get_colors(styles: Mapping[int, Mapping[str, str]]) -> dict[int, str]:
    shaded = {
        cell: SHADING for cell, style in styles.items() if style.get("background") == "shaded"
    }
    colors = ((cell, parse_color(style.get("background-light"))) for cell, style in styles.items())
    return shaded | {cell: color for cell, color in colors if color}


def _read_cells(rows: Sequence[str], layout: Layout) -> Iterator[tuple[int, str]]:
    if len(rows) > layout.height or any(len(row) > layout.width for row in rows):
        raise HeadwordError("the Start or Design section is larger than the grid")
    return (
        (y * layout.width + x, mark) for y, row in enumerate(rows) for x, mark in enumerate(row)
    )
