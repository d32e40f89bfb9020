"""Our JSON endpoints for crosswords. The body of each request is the puzzle file itself."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from headword.core.errors import HeadwordError
from headword.grid.fill import Fill, Hint
from headword.grid.formats import parse_puzzle
from headword.grid.formats.common import parse_cell_letters
from headword.grid.puzzle import Entry, PuzzleFile
from headword.grid.verification import (
    WHOLE_GRID,
    Verification,
    needs_solver,
    select_cells,
    verify_letters,
)
from headword.grid.writing import WRITERS
from headword.web.workers import Keywords, WorkerProcess, fill_grid

_SAMPLE_PUZZLE = (Path(__file__).parent / "static/sample.xd").read_text("utf-8")
_FILE_CONTENT = {
    "text/plain": {"schema": {"type": "string"}, "example": _SAMPLE_PUZZLE},
    "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
}
_FILE_BODY = {"requestBody": {"required": True, "content": _FILE_CONTENT}}
_CELL_TEXT = re.compile(r"\(([^()]{1,64})\)|(.)", re.DOTALL)
_CELLS_DESCRIPTION = "Cell numbers, with commas between them"

CellList = Annotated[str, Query(pattern=r"^(\d{1,4}(,\d{1,4})*)?$", description=_CELLS_DESCRIPTION)]


class OpenedPuzzle(BaseModel):
    """A cell is a number: row * width + column."""

    title: str
    author: str
    width: int
    height: int
    blocks: list[int]
    bars: list[tuple[int, str]] = Field(description="A cell, and the direction that it stops")
    circles: list[int]
    letters: dict[int, str]
    given: list[int] = Field(description="The cells whose letters are the setter's")
    voids: list[int]
    colors: dict[int, str]
    details: dict[str, str] = Field(description="Notes and further credits")
    entries: list[Entry]
    has_solution: bool


class FilledGrid(BaseModel):
    grid: list[str] = Field(description="Rows, with # for a block")
    doubtful: list[tuple[int, int]] = Field(description="Row and column, from 0")
    rebuses: list[tuple[int, int, str]] = Field(description="Row, column and letters")
    conflicts: list[tuple[int, int]] = Field(description="Where the solver disputes your letter")
    unlisted: tuple[str, ...] = Field(description="The answers that the server's word list lacks")


async def read_upload(
    request: Request,
    letters: Annotated[
        str | None,
        Query(description="Replaces the file's: a character, (REBUS) or . for each cell"),
    ] = None,
) -> PuzzleFile:
    source = await asyncio.to_thread(parse_puzzle, await request.body())
    if letters is None:
        return source
    puzzle, cells = source.puzzle, _CELL_TEXT.findall(letters)
    if len(cells) != puzzle.layout.size:
        raise HeadwordError(f"letters must have {puzzle.layout.size} characters, one for each cell")
    typed = parse_cell_letters(enumerate(map("".join, cells)), puzzle.layout, blanks=(".", "#"))
    # A bare character stands for the file's own rebus that starts with it.
    kept = {
        n: text
        for n, text in puzzle.letters.items()
        if n in puzzle.given or text[0] == cells[n][1].upper()
    }
    return replace(source, puzzle=replace(puzzle, letters=typed | kept))


def _parse_cell_list(text: str) -> set[int]:
    return set(map(int, filter(None, text.split(","))))


Upload = Annotated[PuzzleFile, Depends(read_upload)]


def build_grid_router(grids: WorkerProcess, vocabulary: Keywords) -> APIRouter:
    routes = APIRouter(prefix="/api/grid", tags=["headword"])

    @routes.post("", openapi_extra=_FILE_BODY)
    async def fill_upload(request: Request, source: Upload) -> FilledGrid:
        """Fill the whole grid, keeping the letters that it has."""
        found = await grids.run(request, fill_grid, vocabulary, source.puzzle)
        return FilledGrid(
            grid=found.rows,
            doubtful=found.doubtful_places,
            rebuses=found.rebuses,
            conflicts=source.puzzle.layout.locate_cells(found.conflicts),
            unlisted=found.unlisted,
        )

    @routes.post("/hint", openapi_extra=_FILE_BODY)
    async def get_hint(
        request: Request,
        source: Upload,
        entry: Annotated[str, Query(examples=["1A"])] = "",
        index: Annotated[
            int | None, Query(ge=0, description="Of the entry in /open, in place of its name")
        ] = None,
    ) -> Hint:
        """Reveal the solver's own answer to one entry."""
        entries = source.puzzle.entries
        if index is not None and index >= len(entries):
            raise HeadwordError(f"index must be below {len(entries)}")
        chosen = source.puzzle.get_entry(entry) if index is None else entries[index]
        return (await grids.run(request, fill_grid, vocabulary, source.puzzle)).hint(chosen)

    @routes.post("/verify", openapi_extra=_FILE_BODY)
    async def verify_upload(
        request: Request,
        source: Upload,
        scope: Annotated[
            str, Query(description="grid, 17A or 17A:3, unless cells are given")
        ] = WHOLE_GRID,
        cells: CellList = "",
    ) -> Verification:
        """Say which of the letters are wrong, by the file's solution or else the solver's."""
        chosen, fill = _parse_cell_list(cells) or select_cells(source.puzzle, scope), None
        if needs_solver(source, chosen):
            fill = await grids.run(request, fill_grid, vocabulary, source.puzzle)
        return verify_letters(source, chosen, fill)

    @routes.post("/open", openapi_extra=_FILE_BODY)
    async def open_file(source: Upload) -> OpenedPuzzle:
        """The grid and its clues, without the solution."""
        fields = vars(source.puzzle) | vars(source.puzzle.layout)
        return OpenedPuzzle.model_validate(fields | {"has_solution": source.solution is not None})

    @routes.post("/save", openapi_extra=_FILE_BODY, response_class=Response)
    def save_file(
        source: Upload,
        kind: Annotated[Literal["ipuz", "puz", "svg"], Query(examples=["ipuz"])],
        guesses: CellList = "",
    ) -> Response:
        """The puzzle with its letters, as a file. `guesses` are marked as the solver's."""
        letters = dict(source.puzzle.letters)
        marked = _parse_cell_list(guesses) & letters.keys()
        own = replace(
            source.puzzle, letters={n: text for n, text in letters.items() if n not in marked}
        )
        file = WRITERS[f".{kind}"](source, Fill(own, letters, {}), marked)
        headers = {"Content-Disposition": f'attachment; filename="crossword.{kind}"'}
        return Response(file, headers=headers, media_type="application/octet-stream")

    return routes
