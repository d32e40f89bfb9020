"""`Solver`: describe a word, get the word."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple, Unpack

from threadpoolctl import threadpool_limits

from headword.core.allocator import release_freed_memory
from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT, encode_words
from headword.core.limits import MAX_ANSWERS, validate_count
from headword.core.query import Query
from headword.core.text import extract_letters, normalize_text
from headword.io.glossaries import GlossarySource
from headword.io.word_lists import WordSource
from headword.ranking.listing import AnswerLister, ListedAnswer, Listing
from headword.runtime.answers import Answer, Answers
from headword.runtime.meanings import Meaning, MeaningSelector, SenseIndex
from headword.runtime.model import Model
from headword.runtime.search import Search, SearchOptions

_MAX_BATCH_CLUES, _MAX_BATCH_TOKENS, _MAX_BATCH_ANSWERS = 64, 4096, 2**17
_WINDOW = 4096  # clues that are sorted into batches together
_MAX_THREADS = 4  # the GIL limits the gain from more


Row = tuple[str | None, str | float | None]  # a clue and its pattern
Result = Answers | HeadwordError


class _Request(NamedTuple):
    row: int
    search: Search
    query: Query
    tokens: list[int]


class Solver:
    """Answers clues and descriptions. One solver can serve several threads.

    model: a directory from `headword export`; by default, the shipped model.
    words: a word list's path, the words, or a mapping to their scores. Only those are offered.
    min_score: the lowest score of `words` to offer.
    glossary: a table's path, or a mapping from words to definitions. They join the lexicon.
    encoding: of those two files, if they have no byte-order mark; by default, UTF-8.
    beam: the width of the decoder's search. A narrower one is faster, and finds fewer answers.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        words: WordSource | None = None,
        min_score: float | None = None,
        glossary: GlossarySource | None = None,
        encoding: str | None = None,
        allow_slurs: bool = False,
        beam: int | None = None,
    ) -> None:
        beam = None if beam is None else validate_count(beam, "the beam")
        self._model = opened = Model(
            model, words=words, min_score=min_score, glossary=glossary, encoding=encoding, beam=beam
        )
        self._lister = AnswerLister(
            opened.predictor, opened.tokenizer.encode, opened.words, allow_slurs, opened.glossary
        )
        self._senses = SenseIndex(opened.senses)
        self._meanings = MeaningSelector(opened.encode_texts if opened.has_head else None)

    def define(self, word: str, pos: str | None = None) -> list[Meaning]:
        """The word's senses in the glossary and the dictionary, or none."""
        return self._senses.define_word(word, pos)

    def is_glossary_word(self, word: str) -> bool:
        return self._senses.is_glossary_word(word)

    def solve(
        self,
        clue: str | None = "",
        pattern: str | float | None = None,
        n: int | None = 10,
        **options: Unpack[SearchOptions],
    ) -> Answers:
        """The `n` likeliest answers that fit, best first. Raises HeadwordError on bad input.

        With no clue, an `n` of None lists every match of the pattern.
        """
        count = None if n is None else validate_count(n)
        [result] = self.solve_batch([Search(clue, pattern, count, **options)])
        if isinstance(result, HeadwordError):
            raise result
        return result

    def solve_many(
        self,
        clues: Iterable[str | Row | None],
        n: int | None = 10,
        **options: Unpack[SearchOptions],
    ) -> Iterator[Result]:
        """Faster than one at a time. Takes clues or (clue, pattern), and keeps their order.

        A refused clue yields its HeadwordError in place of its answers.
        """
        count = None if n is None else validate_count(n)
        rows = (_unpack_row(clue) for clue in clues)
        searches = (Search(clue, pattern, count, **options) for clue, pattern in rows)
        window_size = min(_WINDOW, 4 * _MAX_BATCH_ANSWERS // (count or MAX_ANSWERS))
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
        earlier: Iterable[Result] = ()
        try:
            with threadpool_limits(1, "blas"):  # its threads would spin on the batches' cores
                while window := list(islice(searches, window_size)):
                    started = self._generate_results(window, pool.map)
                    yield from earlier
                    earlier = started
                    release_freed_memory()  # each thread's heap keeps the peak of its largest batch
                yield from earlier
        finally:
            pool.shutdown(cancel_futures=True)

    def solve_batch(self, searches: Sequence[Search]) -> list[Result]:
        """A few searches together, in the calling thread."""
        return list(self._generate_results(searches, map))

    def _generate_results(
        self, searches: Sequence[Search], apply: Callable[..., Any]
    ) -> Iterator[Result]:
        """`apply` is a `map`. With a pool's, the work starts now and the generator awaits it."""
        refused: dict[int, Result] = {}
        readable = []
        for row, search in enumerate(searches):
            try:
                query = search.build_query()
                readable.append(
                    _Request(row, search, query, self._model.tokenizer.encode(query.clue))
                )
            except HeadwordError as error:
                refused[row] = error
        return _map_in_order(refused, apply(self._solve_requests, _split_batches(readable)))

    def _solve_requests(self, batch: Sequence[_Request]) -> dict[int, Result]:
        _, searches, queries, tokens = zip(*batch, strict=True)
        listings = self._lister.list_answers(queries, tokens, [search.depth for search in searches])
        return {
            request.row: self._build_answers(request, listing)
            for request, listing in zip(batch, listings, strict=True)
        }

    def _build_answers(self, request: _Request, listing: Listing) -> Answers:
        search = request.search
        listed = listing.answers[search.offset :]
        meanings: Sequence[Meaning | None] = [None] * len(listed)
        if search.meanings:
            meanings = self._meanings.select_meanings(
                request.query.clue, listed, search.part_of_speech
            )
        answers = Answers(
            Answer(found.display, min(math.exp(found.score), 1.0), found.is_guess, meaning, score)
            for found, meaning, score in zip(
                listed, meanings, self._get_scores(listed), strict=True
            )
        )
        answers.match_count, answers.withheld_count = listing.match_count, len(listing.withheld)
        answers.withheld_probability = min(math.fsum(map(math.exp, listing.withheld)), 1.0)
        return answers

    def _get_scores(self, answers: Sequence[ListedAnswer]) -> list[float | None]:
        """Return the word list's own scores."""
        if not (words := self._model.words) or words.scores is None:
            return [None] * len(answers)
        letters = (extract_letters(normalize_text(answer.display)) for answer in answers)
        entries = words.lexicon.find(encode_words(letters)).tolist()
        return [None if entry == ABSENT else float(words.scores[entry]) for entry in entries]


def _unpack_row(row: Any) -> tuple[object, object]:
    if isinstance(row, str) or not isinstance(row, Iterable):
        return row, None
    clue, pattern = row
    return clue, pattern


def _split_batches(readable: list[_Request]) -> Iterator[list[_Request]]:
    """Answers of one length share the most work. A batch is padded to its longest clue."""
    batch: list[_Request] = []
    depth = max((min(request.search.depth, MAX_ANSWERS) for request in readable), default=1)
    max_size, longest = min(_MAX_BATCH_CLUES, _MAX_BATCH_ANSWERS // depth), 0
    for request in sorted(readable, key=lambda a: (a.query.pattern.length or 0, len(a.tokens))):
        longest = max(longest, len(request.tokens))
        if len(batch) == max_size or (len(batch) + 1) * longest > _MAX_BATCH_TOKENS:
            yield batch
            batch, longest = [], len(request.tokens)
        batch.append(request)
    if batch:
        yield batch


def _map_in_order(
    results: dict[int, Result], parts: Iterable[dict[int, Result]]
) -> Iterator[Result]:
    for part in parts:
        results |= part
    yield from (results[row] for row in range(len(results)))
