"""News stories to cloze questions, as Hermann et al. (2015) made theirs.

Names are marked and linked, and each that a highlight shares with its article is blanked in turn.
The source is a directory of .story files, or JSON Lines with `article` and a list of `highlights`.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from headword.cloze.passage import Document
from headword.cloze.tokens import BLANK
from headword.core.errors import HeadwordError
from headword.io.text_files import read_lines, read_text, split_lines

from conversion import Rows, report_skipped, run_converter, write_json_lines

Story = tuple[str, str, list[str]]  # its name, article and highlights
_HIGHLIGHT = re.compile(r"^\s*@highlight\s*$", re.MULTILINE | re.IGNORECASE)
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
_MIN_USE_COUNT = 3


def read_stories(source: Path, quiet: bool = False) -> Iterator[Story]:
    is_files = source.is_dir() or source.suffix == ".story"
    files = sorted(source.rglob("*.story")) if source.is_dir() else [source]
    for number, item in enumerate(files if is_files else read_lines(source), 1):
        try:
            if isinstance(item, Path):
                article, *highlights = _HIGHLIGHT.split(read_text(item))
                yield item.stem, article, highlights
            elif item.strip():
                story = {name.lower(): value for name, value in json.loads(item).items()}
                highlights = story["highlights"]
                if isinstance(highlights, str):
                    highlights = split_lines(highlights)
                yield str(story.get("id", number)), str(story["article"]), [*map(str, highlights)]
        except (HeadwordError, ValueError, KeyError, TypeError, AttributeError) as error:
            if not quiet:
                report_skipped(
                    item if is_files else f"line {number}", f"it is not a story ({error})"
                )


def generate_questions(source: Path) -> Rows:
    uses: Counter[str] = Counter()
    for _, article, _ in read_stories(source, quiet=True):
        uses.update(_LOWER_CASE_WORD.findall(article))
    ranks = {word: rank for rank, (word, n) in enumerate(uses.most_common()) if n >= _MIN_USE_COUNT}
    for name, article, highlights in read_stories(source):
        try:
            document = Document(article, ranks)
            queries = [document.tokenize_query(highlight) for highlight in highlights]
        except HeadwordError as error:
            report_skipped(name, error)
            continue
        text = " ".join(document.words)
        for number, words in enumerate(queries):
            for position, word in enumerate(words):
                if word in document.names and BLANK not in words:
                    query = " ".join([*words[:position], BLANK, *words[position + 1 :]])
                    yield f"{name}-{number}-{position}", text, query, word


if __name__ == "__main__":
    run_converter(
        __doc__, ("id", "document", "query", "answer"), generate_questions, write_json_lines
    )
