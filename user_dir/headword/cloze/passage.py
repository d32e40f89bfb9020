"""A document with its entities marked, and a query with one blank."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from headword.cloze.article import Article
from headword.cloze.features import Question
from headword.cloze.marking import Marking
from headword.cloze.names import Prose, WordRanks
from headword.cloze.tokens import BLANK, MARKER, has_tokens, is_marker, tokenize
from headword.cloze.vocabulary import Vocabulary
from headword.core.errors import HeadwordError, quote_text
from headword.core.limits import (
    MAX_ARTICLE_CHARACTERS,
    MAX_CHOICES,
    MAX_CLUE_CHARACTERS,
    MAX_QUERY_TOKENS,
)

_ANY_MARKER = re.compile(rf"{MARKER}\d", re.IGNORECASE)


def has_markers(text: str) -> bool:
    return bool(_ANY_MARKER.search(text))


def validate_article(text: str, choices: Sequence[str]) -> None:
    if len(text) > MAX_ARTICLE_CHARACTERS:
        raise HeadwordError(f"the article is past {MAX_ARTICLE_CHARACTERS:,} characters")
    if len(choices) > MAX_CHOICES or any(len(c) > MAX_CLUE_CHARACTERS for c in choices):
        raise HeadwordError(f"give at most {MAX_CHOICES} choices, each of a few words")
    if not has_tokens(text):
        raise HeadwordError("the article is empty")


def parse_query(query: str, ranks: WordRanks) -> Prose:
    text = " ".join(query[:MAX_CLUE_CHARACTERS].split())
    words, spans = tokenize(text)
    if len(words) > MAX_QUERY_TOKENS or len(query) > MAX_CLUE_CHARACTERS:
        raise HeadwordError(
            f"the query is past {MAX_QUERY_TOKENS} words or {MAX_CLUE_CHARACTERS:,} characters"
        )
    return Prose(text, words, spans, ranks)


def require_one_blank(words: list[str]) -> list[str]:
    if (blanks := words.count(BLANK)) != 1:
        raise HeadwordError(
            f"the query has {blanks} blanks: fill all but one"
            if blanks
            else "the query has no blank: write ___ where the answer goes"
        )
    return words


class Document:
    """Each mention of an entity is one word, `@entityN`. `names` has the candidates' text."""

    def __init__(
        self,
        text: str,
        ranks: WordRanks,
        choices: Sequence[str] = (),
        article: Article | None = None,
    ) -> None:
        """`article` is the same text, if the caller has parsed it already."""
        validate_article(text, choices)
        self.text, self._ranks = text, ranks
        if has_markers(text):
            self.words, self.spans = tokenize(text)
            self._marking, requested = None, {choice.strip().lower() for choice in choices}
            self.names = {
                word: text[slice(*span)]
                for word, span in zip(self.words, self.spans, strict=True)
                if is_marker(word) and (word in requested or not requested)
            }
        else:
            marking = self._marking = Marking(article or Article(text, ranks), choices)
            self.words, self.spans, self.names = marking.words, marking.spans, marking.names
        if not self.names:
            raise HeadwordError(
                f"none of the choices is in the article: {quote_text(', '.join(choices))}"
                if choices
                else "the article has no names to choose from: give the candidates as choices"
            )

    def tokenize_query(self, query: str) -> list[str]:
        prose = parse_query(query, self._ranks)
        return self._marking.mark_query(prose) if self._marking else prose.words

    def get_marker(self, answer: str) -> str | None:
        return self._marking.get_marker(answer) if self._marking else answer.strip().lower()


@dataclass(frozen=True)
class Passage:
    document: Document
    query: list[str]

    @classmethod
    def from_document(cls, document: Document, query: str) -> "Passage":
        return cls(document, require_one_blank(document.tokenize_query(query)))

    def encode(self, vocabulary: Vocabulary) -> tuple[Question, list[str]]:
        """Return the question, and the marker of each of its entities."""
        entities: dict[str, int] = {}
        document = vocabulary.encode(self.document.words, entities)
        markers = list(entities)
        query = vocabulary.encode(self.query, entities)
        return Question.from_text(document, query, vocabulary), markers
