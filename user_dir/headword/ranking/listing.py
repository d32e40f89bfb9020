"""Turn a predictor's answers into the lists that users read."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from headword.core.arrays import Floats
from headword.core.lexicon import ABSENT
from headword.core.limits import MAX_ANSWERS
from headword.core.query import Query
from headword.core.text import extract_letters, normalize_text
from headword.decoding.hypotheses import Hypotheses, Predictor
from headword.io.dictionary import Sense
from headword.io.word_lists import WordList
from headword.ranking.adjustments import AdjustedPredictor
from headword.ranking.glossary import Glossary, GlossaryScores
from headword.ranking.matches import MatchLister
from headword.ranking.retrieval import HeadScorer
from headword.ranking.slurs import is_slur

_EXTRA_ANSWER_COUNT = 20  # to replace any that are withheld
_FORMAT_BATCH_SIZE = 32
# The glossary's spelling and sense name a row unless the ordinary word is this much likelier.
_ORDINARY_SENSE_MARGIN = math.log(10)


class ListedAnswer(NamedTuple):
    display: str
    score: float  # the natural logarithm of its probability
    is_guess: bool
    sense: Sense | None = None  # from the glossary


class Listing(NamedTuple):
    answers: list[ListedAnswer]
    withheld: list[float]  # the scores of the slurs that would be among them
    match_count: int | None = None  # for a query with no clue


class AnswerLister:
    """With `is_raw`, descriptions keep the predictor's own ranking, as research needs."""

    def __init__(
        self,
        predictor: Predictor,
        tokenize: Callable[[str], Sequence[int]],
        words: WordList | None,
        allow_slurs: bool,
        glossary: Glossary | None = None,
        is_raw: bool = False,
    ) -> None:
        self.predictor, self._words, self._glossary = predictor, words, glossary
        self._allow_slurs = allow_slurs
        self._adjusted = AdjustedPredictor(predictor, tokenize, words, not is_raw)
        prior = predictor.prior if isinstance(predictor, HeadScorer) else None
        self._matches = None if is_raw else MatchLister(predictor.lexicon, prior, words)

    def list_answers(
        self, queries: Sequence[Query], tokens: Sequence[Sequence[int]], counts: Sequence[int]
    ) -> list[Listing]:
        listings = {
            row: listing
            for row, query in enumerate(queries)
            if not query.clue and (listing := self._list_matches(query, counts[row]))
        }
        rows = [row for row in range(len(queries)) if row not in listings]
        # A query that loses answers to the slur filter is run again with a larger count.
        for extra_count in (0, _EXTRA_ANSWER_COUNT):
            if not rows:
                break
            batch, depth = (
                [queries[row] for row in rows],
                min(max(counts[row] for row in rows), MAX_ANSWERS),
            )
            found = self._adjusted.predict(
                batch, [tokens[row] for row in rows], depth + extra_count
            )
            vectors = (
                self._glossary.encode_texts([q.clue for q in batch]) if self._glossary else None
            )
            for index, row in enumerate(rows):
                vector = None if vectors is None else vectors[index]
                listings[row] = self._build_listing(queries[row], found[index], vector, counts[row])
            rows = [
                r for r in rows if listings[r].withheld and len(listings[r].answers) < counts[r]
            ]
        return [listings[row] for row in range(len(queries))]

    def _list_matches(self, query: Query, count: int) -> Listing | None:
        """Return None where the decoder should guess."""
        if self._matches is None:
            return None
        matches = self._matches.list_matches(query.pattern)
        answers: Iterable[ListedAnswer] = self._format_answers(query, matches)
        match_count = len(matches)
        if self._glossary and len(rows := self._glossary.find_matching(query.pattern)):
            senses = {(sense := self._glossary.senses[row]).word: sense for row in rows[::-1]}
            answers = self._add_glossary_matches(list(answers), list(senses.values())[::-1])
            match_count = len(answers)
        if not (match_count or self._words or query.pattern.filters):
            return None
        return self._withhold_slurs(query, answers, count)._replace(match_count=match_count)

    def _add_glossary_matches(
        self, answers: list[ListedAnswer], senses: Sequence[Sense]
    ) -> list[ListedAnswer]:
        """A word that only the glossary has is as probable as the best other match."""
        spellings = {self._get_word_key(answer.display): answer.score for answer in answers}
        score = answers[0].score if answers else 0.0
        own = [
            ListedAnswer(s.word, spellings.get(self._get_word_key(s.word), score), False, s)
            for s in senses
        ]
        keys = {self._get_word_key(answer.display) for answer in own}
        merged = own + [a for a in answers if self._get_word_key(a.display) not in keys]
        total = math.log(sum(math.exp(answer.score) for answer in merged))
        return _sort_answers(answer._replace(score=answer.score - total) for answer in merged)

    def _build_listing(
        self, query: Query, found: Hypotheses, vector: Floats | None, count: int
    ) -> Listing:
        answers: Iterable[ListedAnswer] = self._format_answers(query, found)
        if self._glossary and vector is not None and query.clue:
            rival_score = float(found.scores.max(initial=-math.inf))
            scores = self._glossary.score_words(query, vector, rival_score)
            answers = self._merge_glossary(self._glossary, answers, scores, count)
        return self._withhold_slurs(query, answers, count)

    def _merge_glossary(
        self,
        glossary: Glossary,
        answers: Iterable[ListedAnswer],
        scores: GlossaryScores,
        count: int,
    ) -> list[ListedAnswer]:
        """A word that both have takes one row, with the sum of its probabilities."""
        rows = {
            self._get_word_key(answer.display): answer._replace(
                score=answer.score + scores.remainder
            )
            for answer in answers
        }
        merged = []
        for index, score in zip(
            scores.senses[:count].tolist(), scores.scores.tolist(), strict=False
        ):
            sense = glossary.senses[index]
            answer = ListedAnswer(sense.word, score, False, sense)
            if ordinary := rows.pop(self._get_word_key(sense.word), None):
                is_ordinary = ordinary.score > score + _ORDINARY_SENSE_MARGIN
                total = math.log(math.exp(score) + math.exp(ordinary.score) + 1e-300)
                answer = (ordinary if is_ordinary and not self._words else answer)._replace(
                    score=total
                )
            merged.append(answer)
        return _sort_answers([*merged, *rows.values()])

    def _get_word_key(self, word: str) -> str:
        """`C++` is not the lexicon's `C`, but a word list holds it under those letters."""
        text = normalize_text(word)
        return extract_letters(text) if self._words else re.sub(r"[ '.-]", "", text)

    def _format_answers(self, query: Query, answers: Hypotheses) -> Iterator[ListedAnswer]:
        """The text is formatted lazily, as most of a deep list is never shown."""
        for start in range(0, len(answers), _FORMAT_BATCH_SIZE):
            part = answers.take(slice(start, start + _FORMAT_BATCH_SIZE))
            displays = listed = part.format_displays(self.predictor.lexicon, query.pattern)
            if self._words:
                lexicon = self._words.lexicon
                listed = part.look_up(lexicon).format_displays(lexicon, query.pattern)
            is_unknown = (part.lexicon_ids == ABSENT).tolist()
            for row, score in enumerate(part.scores.tolist()):
                display = listed[row] if is_unknown[row] else displays[row]
                yield ListedAnswer(display, score, is_unknown[row] and not self._words)

    def _withhold_slurs(self, query: Query, answers: Iterable[ListedAnswer], count: int) -> Listing:
        listing = Listing([], [])
        for answer in answers:
            if self._allow_slurs or answer.sense or not is_slur(answer.display, query.clue):
                listing.answers.append(answer)
            else:
                listing.withheld.append(answer.score)
            if len(listing.answers) == count:
                break
        return listing


def _sort_answers(answers: Iterable[ListedAnswer]) -> list[ListedAnswer]:
    return sorted(answers, key=lambda answer: -answer.score)
