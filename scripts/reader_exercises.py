"""More questions from those of preprocess/stories.py, nearer to what people ask of a reader.

News stories are long and open with a dateline, and their highlights seldom quote them. A reader
trained on those alone distrusts a text's first name, and prefers a frequent name to an exact match.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from headword.cloze.passage import is_marker
from headword.cloze.questions import read_questions
from headword.cloze.tokens import BLANK
from headword.io.atomic import write_output

_DATELINE = re.compile(r"^.{0,60}?\( @entity\d+ \) (-- )?")
_SENTENCE_END = re.compile(r"(?<= [.?!]) ")
_WHOLE_SHARE, _DROPPED_SHARE = 0.12, 0.12

Words = list[str]


def select_content_words(words: Words) -> set[str]:
    return {word for word in words if len(word) > 3 and word != BLANK}


def build_excerpt_query(sentences: list[Words], position: int, rng: random.Random) -> Words:
    """A few sentences with that one among them, often first."""
    start = max(0, position - rng.choice([0, 0, 1, 2, 3]))
    return list(chain(*sentences[start : position + 1 + rng.randrange(5)]))


def build_quotation_query(sentence: Words, position: int, rng: random.Random) -> Words:
    """The words around a name, with some left out."""
    before, after = (
        sentence[:position][::-1][: rng.randrange(7)],
        sentence[position + 1 :][: rng.randrange(9)],
    )
    words = [*reversed(before), BLANK, *after]
    return [
        word for word in words if word == BLANK or (word != "." and rng.random() > _DROPPED_SHARE)
    ]


def generate_exercises(
    document: str, query: Words, answer: str, rng: random.Random
) -> Iterator[tuple[Words, Words, str]]:
    sentences = [part.split() for part in _SENTENCE_END.split(_DATELINE.sub("", document))]
    overlaps = [
        len(select_content_words(words) & select_content_words(query)) * (answer in words)
        for words in sentences
    ]
    if max(overlaps) >= 2:
        yield (
            build_excerpt_query(sentences, overlaps.index(max(overlaps)), rng),
            query,
            answer,
        )
    names = [
        (n, position)
        for n, words in enumerate(sentences)
        for position, w in enumerate(words)
        if is_marker(w)
    ]
    if names:
        number, position = rng.choice(names[: rng.choice([3, len(names), len(names)])])
        is_whole = rng.random() < _WHOLE_SHARE
        text = list(chain(*sentences)) if is_whole else build_excerpt_query(sentences, number, rng)
        if select_content_words(query := build_quotation_query(sentences[number], position, rng)):
            yield text, query, sentences[number][position]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("out", type=Path)
    options, rng = parser.parse_args(), random.Random(0)
    with write_output(options.out) as partial, partial.open("w") as file:
        for row in read_questions(options.questions):
            for text, query, answer in generate_exercises(
                row.document, row.query.split(), row.answer, rng
            ):
                if len(set(filter(is_marker, text))) > 1:
                    line = {"document": " ".join(text), "query": " ".join(query), "answer": answer}
                    print(json.dumps(line), file=file)


if __name__ == "__main__":
    main()
