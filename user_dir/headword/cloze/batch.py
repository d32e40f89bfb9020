"""Collate questions into the input arrays of a reader."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headword.cloze.features import MENTION_FEATURES, Features, Question
from headword.cloze.vocabulary import Vocabulary
from headword.core.alphabet import PAD
from headword.core.arrays import Integers, pad_and_stack

# Rows of the embedding table after the known words. Larger entity numbers wrap around.
RARE_ROWS, ENTITY_ROWS = 256, 600

Batch = dict[str, NDArray[Any]]


def make_batch(
    questions: Sequence[Question],
    vocabulary: Vocabulary,
    with_features: bool,
    rng: np.random.Generator | None = None,
) -> Batch:
    """
    documents: [document, word], rows of the embedding table; questions on one document share it.
    document_of: [question]. queries: [question, word].
    entities: [question, document word], 1 + the entity there, or 0.
    entity_rows: [question, entity], counted from the first entity's row; -1 is padding.
    The others are the `Features`, with those of mentions spread over the document's words.
    """
    first_row = vocabulary.first_rare + RARE_ROWS
    numbers: dict[bytes, int] = {}
    documents: list[Integers] = []
    numberings = []
    columns: dict[str, list[Any]] = {}
    for question in questions:
        number = numbers.setdefault(question.document.tobytes(), len(numbers))
        if is_new := number == len(documents):
            numberings.append(rng.permutation(ENTITY_ROWS) if rng else _IDENTITY_NUMBERING)
        entity_rows = numberings[number]
        words = np.concatenate([question.document, question.query])
        rare, entities = words - vocabulary.first_rare, words - vocabulary.first_entity
        rows = np.where(rare < 0, words, vocabulary.first_rare + rare % RARE_ROWS)
        rows = np.where(entities < 0, rows, first_row + entity_rows[entities % ENTITY_ROWS])
        size = len(question.document)
        if is_new:
            documents.append(rows[:size])
        arrays = {
            "document_of": np.array(number),
            "queries": rows[size:],
            "entities": (entities[:size] + 1).clip(min=0),
            "entity_rows": entity_rows[np.arange(len(question.written)) % ENTITY_ROWS],
        }
        if with_features:
            features = Features.from_question(question, vocabulary)
            mentions = np.zeros((size, MENTION_FEATURES), np.float32)
            mentions[features.places] = features.mentions
            arrays |= {"matches": features.matches, "weights": features.weights}
            arrays |= {"mentions": mentions, "candidates": features.candidates}
        for name, array in arrays.items():
            columns.setdefault(name, []).append(array)
    columns["documents"] = documents
    return {name: pad_and_stack(arrays, _PADDING.get(name)) for name, arrays in columns.items()}


_IDENTITY_NUMBERING = np.arange(ENTITY_ROWS)
_PADDING = {"documents": PAD, "queries": PAD, "entity_rows": -1}
