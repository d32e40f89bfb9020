"""The sample puzzle, and one with bars and linked entries, in each format."""

import io
import json
import zipfile

from headword import read_puzzle
from headword.grid.formats.ipuz_writer import write_ipuz
from headword.grid.formats.puz_writer import write_puz

from commands import SAMPLE_FILL, SAMPLE_PUZZLE

SAMPLE = read_puzzle(SAMPLE_PUZZLE)


def format_ipuz(**changes):
    return json.dumps(json.loads(write_ipuz(SAMPLE, {})) | changes).encode()


def format_xwordinfo():
    clues = {"across": [], "down": []}
    for entry in SAMPLE.puzzle.entries:
        clues[entry.direction.lower()].append(f"{entry.number}. <i>{entry.clue}</i>")
    grid = list("".join(SAMPLE_FILL).replace("#", "."))
    return json.dumps({"size": {"rows": 5, "cols": 5}, "grid": grid, "clues": clues}).encode()


def format_jpz():
    def format_position(cell):
        return f'x="{cell % 5 + 1}" y="{cell // 5 + 1}"'

    cells = "".join(
        f'<cell {format_position(cell)} type="block"/>'
        if letter == "#"
        else f'<cell {format_position(cell)} solution="{letter}"/>'
        for cell, letter in enumerate("".join(SAMPLE_FILL))
    )
    words, clues = "", {"Across": "", "Down": ""}
    for number, entry in enumerate(SAMPLE.puzzle.entries):
        indices = "".join(f"<cells {format_position(cell)}/>" for cell in entry.cells)
        words += f'<word id="{number}">{indices}</word>'
        first, remainder = entry.clue.split(" ", 1)
        clues[entry.direction] += (
            f'<clue word="{number}" number="{entry.number}">{first} <b>{remainder}</b></clue>'
        )
    lists = "".join(
        f"<clues><title><b>{name}</b></title>{text}</clues>" for name, text in clues.items()
    )
    body = f'<crossword><grid width="5" height="5">{cells}</grid>{words}{lists}</crossword>'
    return f'<a xmlns="urn:x"><rectangular-puzzle>{body}</rectangular-puzzle></a>'.encode()


def zip_file(data):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("puzzle.xml", data)
    return archive.getvalue()


FORMS = {
    "xd": SAMPLE_PUZZLE.read_bytes(),
    "xd from Windows": SAMPLE_PUZZLE.read_text().replace("\n", "\r\n").encode("utf-16"),
    "puz": write_puz(SAMPLE, {}),
    "ipuz": format_ipuz(date="2026-01-31"),
    "ipuz in a call": b"\xef\xbb\xbfipuz(" + format_ipuz() + b")\n",
    "xwordinfo": format_xwordinfo(),
    "jpz": format_jpz(),
    "zipped jpz": zip_file(format_jpz()),
}


def build_british_puzzle(first, second):
    """ICE / CREAM is linked, a bar parts it from TEA, and only the down entry is checked."""
    rows = [
        [1, 0, {"cell": 2, "style": {"barred": "R"}}, 3, 0, 0],
        ["#", "#", 0, "#", "#", "#"],
        ["#", "#", 0, "#", "#", "#"],
        [4, 0, 0, 0, 0, "#"],
    ]
    across = [first, {"number": 3, "clue": "Drink brewed from leaves", "enumeration": "3"}, *second]
    clues = {"Across": across, "Down:Downwards": [[2, "Border or rim (4)"]]}
    size = {"width": 6, "height": 4}
    return json.dumps(
        {
            "kind": ["http://ipuz.org/crossword#1"],
            "dimensions": size,
            "puzzle": rows,
            "clues": clues,
        }
    ).encode()


BRITISH_FILL = ["ICETEA", "##D###", "##G###", "CREAM#"]

REBUS_PUZZLE = b"""Title: Rebus
Rebus: 1=STAR


1TLE
V###
E###


A1. Make jump with sudden surprise ~ STARTLE

D1. Die of hunger ~ STARVE
"""
