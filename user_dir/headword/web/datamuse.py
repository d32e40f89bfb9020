"""The parts of the Datamuse API that a clue model and a dictionary can answer."""

import asyncio
import math
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from headword.core.errors import HeadwordError, quote_text
from headword.core.limits import MAX_SERVED_ANSWERS
from headword.core.parts_of_speech import ABBREVIATIONS
from headword.core.text import extract_letters, normalize_text
from headword.io.dictionary import PLAIN
from headword.ranking.pipeline import SPELLED
from headword.runtime.answers import Answer
from headword.runtime.meanings import Meaning
from headword.runtime.search import Search
from headword.runtime.solver import Solver
from headword.web.workers import DynamicBatcher

_ENCYCLOPEDIA = "enwiki"
_ECHOED_PARAMETERS = ("ml", "sp", "rel_syn", "rel_ant", "topics")
_ECHO_SCORE = 2**31 - 1  # above every other


class ListParameters(BaseModel):
    max: int = Field(100, ge=1, description="More than 1,000 counts as 1,000")
    v: str = Field(
        "", pattern=f"^(en|{_ENCYCLOPEDIA})?$", description="enwiki: names keep their capitals"
    )


class WordsParameters(ListParameters):
    ml: str = Field("", description="What the word means", examples=["garlic unit"])
    sp: str = Field("", description="How it is spelled, such as c???e, ice*, b???-e or //listen")
    rel_syn: str = Field("", description="A word that it is a synonym of")
    rel_ant: str = Field("", description="A word that it is an antonym of")
    topics: str = Field("", description="Up to five words that it is related to")
    md: str = Field("", pattern="^[dp]*$", description="d: definitions, p: parts of speech")
    qe: str = Field("", description="The parameter whose value is to be the first result")


class SuggestionParameters(ListParameters):
    s: str = Field("", max_length=64, description="The start of a word", examples=["ice cr"])
    max: int = Field(10, ge=1, description="More than 1,000 counts as 1,000")


class Word(BaseModel):
    word: str
    score: int
    tags: list[str] | None = None
    defs: list[str] | None = Field(default=None, description="The one that fits `ml` best is first")
    base_form: str | None = Field(default=None, serialization_alias="defHeadword")


def build_datamuse_router(clues: DynamicBatcher) -> APIRouter:
    routes = APIRouter(tags=["Datamuse"])

    @routes.get("/words", response_model_exclude_none=True)
    async def get_words(request: Request, given: Annotated[WordsParameters, Query()]) -> list[Word]:
        """Known words by meaning, spelling and relation, best first."""
        _refuse_unknown_parameters(request, *WordsParameters.model_fields)
        values = {name: getattr(given, name).strip() for name in _ECHOED_PARAMETERS}
        if given.qe and not values.get(given.qe):
            raise HeadwordError(f"qe must name a given one of {', '.join(_ECHOED_PARAMETERS)}")
        if not any(values.values()):
            return []
        count = min(given.max, MAX_SERVED_ANSWERS)
        search = Search(
            values["ml"],
            count=count + SPELLED,  # the extra answers replace the decoder's guesses
            meanings=bool(given.md),
            spelled_like=values["sp"],
            synonym_of=values["rel_syn"],
            antonym_of=values["rel_ant"],
            topics=values["topics"],
        )
        answers = [found for found in await clues.solve(search) if not found.guess]
        if echo := values.get(given.qe):
            answers = [Answer(echo, 1.0), *(a for a in answers if a.answer.lower() != echo.lower())]
        words = [_build_word(clues.solver, found, given.v) for found in answers[:count]]
        if given.md:
            await asyncio.to_thread(_add_metadata, clues.solver, words, answers, given.md)
        if echo:
            words[0].word, words[0].score = echo, _ECHO_SCORE
            words[0].tags = ["query", *(words[0].tags or ())]
        return words

    @routes.get("/sug", response_model_exclude_none=True)
    async def get_suggestions(
        request: Request, given: Annotated[SuggestionParameters, Query()]
    ) -> list[Word]:
        """Known words that start with a prefix, commonest first."""
        _refuse_unknown_parameters(request, *SuggestionParameters.model_fields)
        if not (start := extract_letters(normalize_text(given.s))):
            return []
        count = min(given.max, MAX_SERVED_ANSWERS)
        answers = await clues.solve(Search("", f"{start}*", count))
        return [_build_word(clues.solver, found, given.v) for found in answers if not found.guess]

    return routes


def _build_word(solver: Solver, found: Answer, vocabulary: str) -> Word:
    """Datamuse gives names in lower case, except in `enwiki`."""
    keeps_case = vocabulary == _ENCYCLOPEDIA or solver.is_glossary_word(found.answer)
    score = round(1000 * (100 + math.log(found.probability + 1e-43)))
    return Word(word=found.answer if keeps_case else found.answer.lower(), score=score)


def _add_metadata(
    solver: Solver, words: Sequence[Word], answers: Sequence[Answer], flags: str
) -> None:
    for word, found in zip(words, answers, strict=False):
        meanings = list(dict.fromkeys(filter(None, [found.meaning, *solver.define(found.answer)])))
        if "p" in flags:
            word.tags = list(dict.fromkeys(ABBREVIATIONS[m.part_of_speech] for m in meanings)) or [
                "u"
            ]
        if "d" in flags and meanings:
            word.defs, word.base_form = (
                list(map(_format_definition, meanings)),
                meanings[0].base_form,
            )


def _format_definition(meaning: Meaning) -> str:
    label = " [model-written]" * (meaning.source == PLAIN)
    return f"{ABBREVIATIONS[meaning.part_of_speech]}\t{meaning.definition}{label}"


def _refuse_unknown_parameters(request: Request, *supported: str) -> None:
    names = [name for name, _ in request.query_params.multi_items()]
    if others := [name for name in names if name not in supported]:
        raise HeadwordError(
            f"unsupported parameter {', '.join(map(quote_text, others[:10]))}: "
            f"use {', '.join(supported)}"
        )
    if repeated := [name for name in supported if names.count(name) > 1]:
        raise HeadwordError(f"the parameter {repeated[0]} is given more than once")
