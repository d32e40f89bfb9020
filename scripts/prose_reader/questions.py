"""Make the span scorer's training examples from news stories and their highlights."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headword.cloze.alignment import ScorerInputs, build_scorer_inputs
from headword.cloze.article import Article, get_stem
from headword.cloze.spans import CandidateSpan, SpanKind, is_content_word
from headword.cloze.tokens import BLANK, tokenize
from headword.cloze.vocabulary import Vocabulary
from headword.io.dictionary import Sense, get_dictionary
from headword.io.text_files import read_lines
from headword.runtime.reader import SHIPPED_READER
from headword.runtime.word_encoder import WordEncoder

PASSAGE_SENTENCES = (3, 9)
QUESTION_COUNT, EXCERPT_COUNT, MAX_QUERY_TOKENS = 14, 5, 40  # the counts are for each story
MIN_OVERLAP = 0.25  # of a highlight with the sentence that supports its answer
KIND_WEIGHTS = {SpanKind.NAME: 1.2, SpanKind.NUMBER: 3, SpanKind.QUANTITY: 0.5, SpanKind.DATE: 1}
UNANSWERABLE_RATE, CROP_RATE = 0.15, 0.5
REPLACEMENT_RATES = (0, 0, 0.5, 0.8, 1, 1)  # of a query's words
FILLER_WORDS = ("the", "was", "is", "of", "by")


class Example(NamedTuple):
    inputs: ScorerInputs
    targets: list[int]  # the correct spans; none if the passage lacks the answer


@cache
def load_resources() -> tuple[Vocabulary, WordEncoder]:
    return Vocabulary.load(SHIPPED_READER), WordEncoder()


@cache
def find_senses(word: str) -> list[Sense]:
    return get_dictionary().find_senses(word) if word.isalpha() and len(word) < 30 else []


def is_noun(word: str) -> bool:
    parts = [sense.part_of_speech for sense in find_senses(word)]
    return parts.count("noun") > len(parts) / 2


def select_blanks(text: Article, sentence: int, rng: random.Random) -> Iterator[CandidateSpan]:
    """Yield names, numbers and whole noun phrases, in a weighted random order."""
    words = [*text.prose.words, "."]

    def is_blank(span: CandidateSpan) -> bool:
        if span.kind != SpanKind.PHRASE:
            return True
        has_verb = any(
            sense.part_of_speech in ("verb", "adverb")
            for word in words[span.start : span.stop - 1]
            for sense in find_senses(word)[:1]
        )
        is_head = is_noun(words[span.anchor]) and not (
            is_content_word(words[span.stop]) and is_noun(words[span.stop])
        )
        is_whole = not is_content_word(words[span.start - 1]) or rng.random() < 0.3
        return is_head and is_whole and not has_verb

    spans = filter(is_blank, text.find_spans([sentence]))
    yield from sorted(spans, key=lambda span: rng.expovariate(KIND_WEIGHTS.get(span.kind, 1)))


@cache
def find_related_words(word: str) -> list[str]:
    """Synonyms, and the words of a definition, which are often its category."""
    ranks, senses = load_resources()[0].ranks, find_senses(word)[:2]
    synonyms = [synonym for sense in senses for synonym in sense.synonyms if synonym in ranks]
    defining = [other for sense in senses[:1] for other in tokenize(sense.definition)[0]]
    related = synonyms[:3] + [w for w in defining if is_content_word(w) and w in ranks][:2]
    return [other for other in related if get_stem(other) != get_stem(word)]


def build_query(text: Article, span: CandidateSpan, rng: random.Random) -> list[str]:
    """Cropping, reordering and related words make a query more like a person's paraphrase."""
    start, stop = text.sentences[text.sentence_indices[span.start]]
    stop -= text.prose.words[stop - 1] == "."
    before, after = text.prose.words[start : span.start], text.prose.words[span.stop : stop]
    rate = rng.choice(REPLACEMENT_RATES)
    if rate or rng.random() < CROP_RATE or stop - start > MAX_QUERY_TOKENS:
        before = before[-rng.randint(4, 9) :]
        after = after[: rng.choice((0, 0, 1, 2, 4) if len(before) > 3 else (3, 5, 7))]
    if rng.random() < rate / 2:
        before, after = [*before[:-2], *after, *before[-2:]], []
    if rng.random() < rate / 2:
        before[:-2] = rng.sample(before[:-2], len(before[:-2]))
    lower_case, query = {text.prose.get_written((n, n + 1)) for n in range(start, stop)}, []
    for word in [*before, BLANK, *after]:
        if word == BLANK or rng.random() >= rate:
            query.append(word)
        elif not is_content_word(word):
            query.append(rng.choice((word, word, *FILLER_WORDS)) if rng.random() < 0.5 else word)
        elif word in lower_case:
            query.append(rng.choice(find_related_words(word) or FILLER_WORDS))
    return query


def generate_questions(
    story: Article, highlights: Sequence[str], window: range, rng: random.Random
) -> Iterator[tuple[list[str], object]]:
    """Yield each query with its answer's identity, or None if the window lacks the answer."""
    sentences = defaultdict(set)
    for span in story.find_spans(range(len(story.sentences))):
        sentences[story.get_identity(span)].add(int(story.sentence_indices[span.start]))
    for text in (Article(highlight, story.prose.ranks) for highlight in highlights):
        for span in [*select_blanks(text, 0, rng)][:4] if text.sentences else ():
            identity: object = tuple(map(get_stem, text.prose.get_key(span[:2])))
            if span.kind == SpanKind.NAME:
                identity = story.linker.find_entity(text.prose.get_key(span[:2]), loosely=True)
            query, found = build_query(text, span, rng), sorted(sentences[identity])
            if len(query) < 4:
                continue
            if not set(found) & set(window):
                is_mentioned = any(
                    text.stems[span.anchor] in story.stems[slice(*story.sentences[index])]
                    for index in window
                )
                if not is_mentioned and rng.random() < UNANSWERABLE_RATE:
                    yield query, None
                continue
            overlaps = story.compute_overlaps(text.prose.words)
            support = max(found, key=overlaps.__getitem__)
            if support in window and overlaps[support] >= MIN_OVERLAP:
                yield query, identity
    for index in rng.sample(window, min(EXCERPT_COUNT, len(window))):
        for span in [*select_blanks(story, index, rng)][:1]:
            if len(query := build_query(story, span, rng)) >= 4:
                yield query, story.get_identity(span)


def build_examples(line: str) -> list[Example]:
    """`line` is a story as JSON. Its passage is a window of its sentences."""
    fields, rng = json.loads(line), random.Random(line)
    story = Article(fields["article"], load_resources()[0].ranks)
    start = rng.choice((0, 0, rng.randrange(len(story.sentences) // 3 + 1)))
    window = range(len(story.sentences))[start : start + rng.randint(*PASSAGE_SENTENCES)]
    questions = list(generate_questions(story, fields["highlights"], window, rng))
    return encode_questions(
        story, window, rng.sample(questions, min(QUESTION_COUNT, len(questions)))
    )


def read_written_examples(path: Path) -> list[Example]:
    """Read passages with their questions. One whose answer is not a candidate is left out."""
    examples = []
    for fields in map(json.loads, read_lines(path)):
        passage = Article(fields["document"], load_resources()[0].ranks)
        window = range(len(passage.sentences))
        identities = {
            passage.prose.get_written(span[:2]): passage.get_identity(span)
            for span in passage.find_spans(window)
        }
        questions = [
            (tokenize(question["query"])[0], identities.get(answer))
            for question in fields["questions"]
            for answer in question["answers"] or [""]
            if not answer or answer in identities
        ]
        examples += encode_questions(passage, window, questions)
    return examples


def encode_questions(
    story: Article, window: range, questions: Sequence[tuple[list[str], object]]
) -> list[Example]:
    encoder = load_resources()[1]
    if not (questions and (spans := story.find_spans(window))):
        return []
    texts = [story.prose.get_key(story.sentences[index]) for index in window]
    encoded = encoder.encode_texts([*texts, *(query for query, _ in questions)])
    sentences = dict(zip(window, encoded, strict=False))
    examples, span_states, identities = [], None, list(map(story.get_identity, spans))
    queries, last_words = encoded[len(window) :], [story.prose.words[s.stop - 1] for s in spans]
    scores = encoder.score_answers(np.array([query.vector for query in queries]), last_words)
    for (query, answer), encoded_query, row in zip(questions, queries, scores, strict=True):
        inputs = build_scorer_inputs(story, sentences, spans, query, encoded_query, row)
        if span_states is None:
            span_states = inputs.span_states.astype(np.float16)  # shared, to save memory
        inputs = ScorerInputs(inputs.features.astype(np.float16), span_states, inputs.blank_states)
        targets = [index for index, identity in enumerate(identities) if identity == answer]
        examples.append(Example(inputs, targets))
    return examples
