"""Our own JSON endpoints for clues and passages."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from headword.cloze.fillings import Filling
from headword.core.limits import MAX_ARTICLE_CHARACTERS, MAX_SERVED_ANSWERS
from headword.runtime.meanings import Meaning
from headword.runtime.search import Search
from headword.web.workers import DynamicBatcher, WorkerProcess, fill_blank


class SolveParameters(BaseModel):
    clue: str = Field("", examples=["Garlic unit (5)"])
    pattern: str = Field("", examples=["c???e"])
    n: int = Field(10, ge=1, le=MAX_SERVED_ANSWERS)
    offset: int = Field(0, ge=0, description="Answers to skip")
    meanings: bool = False
    pos: str = Field("", description="noun, verb, adjective or adverb")
    spelled_like: str = Field("", description="A pattern in OneLook's syntax")
    synonym_of: str = ""
    antonym_of: str = ""
    topics: str = ""


class ServedAnswer(BaseModel):
    answer: str
    probability: float
    guess: bool
    meaning: Meaning | None = None
    score: float | None = Field(None, description="In the server's word list")


class Solved(BaseModel):
    clue: str
    length: int | None = Field(description="That the clue's enumeration or the pattern gives")
    anagram: str | None = Field(description="The letters that (anag) rearranges")
    answers: list[ServedAnswer]
    match_count: int | None = Field(None, description="Of a pattern with no clue")
    withheld_count: int = Field(0, description="Slurs that would have been in the list")
    withheld_probability: float = 0.0


class Defined(BaseModel):
    word: str
    meanings: list[Meaning]


class Blank(BaseModel):
    document: str = Field(
        max_length=MAX_ARTICLE_CHARACTERS,
        examples=["Ada Byrne beat Tom Hale, and so Byrne won the final."],
    )
    query: str = Field(examples=["___ won the final"])
    choices: list[str] | str = Field(
        [], description="A list, or a text with commas", examples=[["Ada Byrne", "Tom Hale"]]
    )
    n: int | None = Field(
        None, ge=1, le=MAX_SERVED_ANSWERS, description="By default 5, or every choice", examples=[5]
    )


class Filled(BaseModel):
    answers: list[Filling]
    absent_probability: float = Field(description="That the document does not have the answer")


def build_api_router(
    clues: DynamicBatcher, passages: WorkerProcess, reader: Path | None
) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["headword"])

    @routes.get("/solve", response_model_exclude_unset=True)
    async def solve_clue(parameters: Annotated[SolveParameters, Query()]) -> Solved:
        """The likeliest answers to a clue or a description."""
        fields = parameters.model_dump()
        search = Search(count=fields.pop("n"), **fields)
        answers = await clues.solve(search)
        pattern, fields = search.build_query().pattern, answers.to_json(search.meanings)
        return Solved(
            clue=parameters.clue, length=pattern.length, anagram=pattern.anagram, **fields
        )

    @routes.get("/define")
    def define_word(
        word: Annotated[str, Query(examples=["mice"])], pos: str | None = None
    ) -> Defined:
        """A word's senses, commonest first."""
        return Defined(word=word, meanings=clues.solver.define(word, pos))

    @routes.post("/cloze")
    async def answer_blank(request: Request, blank: Blank) -> Filled:
        """Fill the blank of a query from a document. Mentions count Unicode code points."""
        arguments = blank.document, blank.query, blank.choices, blank.n
        fillings = await passages.run(request, fill_blank, reader, *arguments)
        return Filled(answers=fillings, absent_probability=fillings.absent_probability)

    return routes
