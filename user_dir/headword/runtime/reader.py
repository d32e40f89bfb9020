"""`Reader`: fill a blank from a passage."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from headword.cloze.article import Article
from headword.cloze.batch import make_batch
from headword.cloze.choices import parse_choices
from headword.cloze.fillings import Filling, Fillings, Mention
from headword.cloze.passage import (
    Document,
    Passage,
    has_markers,
    parse_query,
    require_one_blank,
    validate_article,
)
from headword.cloze.tokens import format_sentence
from headword.cloze.vocabulary import Vocabulary
from headword.core.arrays import log_sum_exp
from headword.core.limits import validate_count
from headword.io.manifest import translate_read_errors
from headword.io.model_directory import READER_FILE, READER_FORMAT
from headword.runtime.prose_reader import ProseReader, mix_name_probabilities
from headword.runtime.sessions import create_session

SHIPPED_READER = Path(__file__).parent / "reader_model"
_DEFAULT_COUNT, _MAX_MIXED_NAMES = 5, 50


class Reader:
    """Fills the blank of a query from an article. One can serve several threads.

    model: a directory from `headword export`; it chooses among names, or among `choices`.
    By default, the shipped span scorer reads prose, and the shipped reader text with `@entityN`.
    """

    def __init__(self, model: str | os.PathLike[str] | None = None) -> None:
        directory = SHIPPED_READER if model is None else Path(model)
        with translate_read_errors(directory, READER_FORMAT) as manifest:
            self._vocabulary = Vocabulary.load(directory)
            self._session = create_session(directory / READER_FILE)
            self._uses_features = manifest["uses_features"]
        self._is_shipped = model is None
        self._inputs = [given.name for given in self._session.get_inputs()]

    def fill(
        self, article: str, query: str, choices: Sequence[str] = (), n: int | None = None
    ) -> Fillings:
        """The `n` likeliest candidates: by default 5, or every choice.

        Raises HeadwordError on bad input.
        """
        choices = parse_choices(choices)
        count = len(choices) or _DEFAULT_COUNT if n is None else validate_count(n)
        validate_article(article, choices)
        if not self._is_shipped or has_markers(article):
            document = Document(article, self._vocabulary.ranks, choices)
            fillings = self._rank_entities(document, query, choices, count)
        else:
            fillings = self._rank_spans(article, query, choices)
        del fillings[count:]
        return fillings

    @cached_property
    def _prose_reader(self) -> ProseReader:
        return ProseReader()

    def _rank_spans(self, text: str, query: str, choices: Sequence[str]) -> Fillings:
        words = require_one_blank(parse_query(query, self._vocabulary.ranks).words)
        article = Article(text, self._vocabulary.ranks)
        if choices:
            return self._prose_reader.rank_choices(article, words, choices)
        fillings = self._prose_reader.fill(article, words)
        if not article.entities:
            return fillings
        document = Document(text, self._vocabulary.ranks, article=article)
        names = self._rank_entities(document, query, (), _MAX_MIXED_NAMES)
        return mix_name_probabilities(article, fillings, names)

    def _rank_entities(
        self, document: Document, query: str, choices: Sequence[str], count: int
    ) -> Fillings:
        question, markers = Passage.from_document(document, query).encode(self._vocabulary)
        batch = make_batch([question], self._vocabulary, self._uses_features)
        [scores], [attention] = self._session.run(
            None, {name: batch[name] for name in self._inputs}
        )
        allowed = np.flatnonzero([marker in document.names for marker in markers])
        probabilities = np.exp(scores[allowed] - log_sum_exp(scores[allowed]))

        fillings = []
        for row in np.argsort(-probabilities, kind="stable")[:count]:
            indices = np.flatnonzero(batch["entities"][0] == allowed[row] + 1)
            shares = attention[indices].astype(float) + 1e-30
            shares /= shares.sum()
            fillings.append(
                Filling(
                    document.names[markers[allowed[row]]],
                    min(float(probabilities[row]), 1.0),
                    format_sentence(
                        document.text, document.words, document.spans, indices[shares.argmax()]
                    ),
                    [
                        Mention(*document.spans[position], share)
                        for position, share in zip(indices, shares.tolist(), strict=True)
                    ],
                )
            )
        present = {name.lower() for name in document.names.values()}
        missing = [choice for choice in choices if choice.lower() not in present]
        return Fillings([*fillings, *(Filling(choice, 0.0, "", [], False) for choice in missing)])
