"""Read the source corpora as (clue, answer) pairs."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from headword.core.text import extract_letters, format_display, normalize_text
from headword.io.tables import ANSWER, CLUE, Column, read_table

Pairs = list[tuple[str, str]]

TAXON = re.compile(
    r"(genus|family|order|class|suborder|subfamily|subclass|phylum|division|list of) "
)
PARENTHESES = re.compile(r" ?\([^)]*\)")
MAX_ANSWER_WORDS = 6

_EXCLUDED_SENSE = re.compile(
    r"^\([^)]*\b(obsolete|archaic|rare|dialect\w*|nonstandard|slur|offensive|derogatory)\b"
    r"|^(obsolete|archaic|misspelling|eye dialect|pronunciation spelling) |^see "
    r"|\b(ethnic slur|racial slur|offensive (term|name|word)|misspelling"
    r"|rare (noun|verb|adjective|word|term|form|variant))"
)
LABELS = re.compile(r"^(\([^)]*\) ?)+|\[[^\]]*\]")
EXAMPLE = re.compile(r'; (--|as,)|\. |"')

get_display = cache(format_display)


@cache
def get_letters(answer: str) -> str:
    return extract_letters(normalize_text(answer))


def truncate_words(text: str, word_count: int) -> str:
    return " ".join(text.split()[:word_count]).strip(" .;,:")


class Sources:
    """The training files under a data directory. No valid or test file is opened."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.read_pairs = cache(self._read_pairs)

    def read_rows(self, name: str, *column_names: str) -> Iterator[list[str]]:
        return self._read_columns(name, [Column((column,)) for column in column_names])

    def _read_columns(self, name: str, columns: list[Column]) -> Iterator[list[str]]:
        plain = self.directory / f"{name}.tsv"
        path = plain if plain.exists() else plain.with_suffix(".tsv.xz")
        return (row.values for row in read_table(path, columns))

    def _read_pairs(self, name: str) -> Pairs:
        return [(clue, answer) for clue, answer in self._read_columns(name, [CLUE, ANSWER])]

    def read_headwords(self, name: str) -> list[str]:
        """Distinct, in order, and with the source's capitals."""
        if name.startswith("wordlists/"):
            return [word for [word] in self.read_rows(name, "word")]
        return list(dict.fromkeys(word for _, word in self.read_pairs(name)))

    def read_definitions(
        self, name: str, max_words: int, has_examples: bool = False, max_senses: int = 99
    ) -> Pairs:
        """Current senses, without labels and examples, truncated to `max_words`."""
        pairs, sense_counts = [], Counter[str]()
        for definition, word in self.read_pairs(f"dictionaries/{name}"):
            text, display = normalize_text(definition), get_display(word)
            is_affix = word.strip("-") != word
            if is_affix or TAXON.match(display) or display.count(" ") >= MAX_ANSWER_WORDS:
                continue
            if _EXCLUDED_SENSE.search(text):
                continue
            text = LABELS.sub("", text).strip()
            text = truncate_words(EXAMPLE.split(text)[0] if has_examples else text, max_words)
            sense_counts[display] += 1
            if text and display and sense_counts[display] <= max_senses:
                pairs.append((text, display))
        return pairs

    @cached_property
    def dated_clues(self) -> list[list[str]]:
        """Clue, answer and date, oldest first."""
        names = ("clues/nyt.train", "clues/newer.train")
        rows = (row for name in names for row in self.read_rows(name, "clue", "answer", "date"))
        return sorted(rows, key=lambda row: row[2])

    @cached_property
    def articles(self) -> list[list[str]]:
        columns = ("word", "definition", "source", "weight")
        return list(self.read_rows("knowledge/encyclopedia", *columns))

    @cached_property
    def trivia(self) -> list[list[str]]:
        return list(self.read_rows("knowledge/trivia", "word", "definition", "source", "weight"))

    @cached_property
    def synonyms(self) -> list[tuple[str, list[str]]]:
        return [
            (get_display(word), [*map(get_display, PARENTHESES.sub("", text).split(","))])
            for text, word in self.read_pairs("dictionaries/plain-synonyms")
        ]

    @cached_property
    def name_scores(self) -> dict[str, int]:
        rows = self.read_rows("wordlists/famous-names", "word", "score")
        return {get_display(word): int(score) for word, score in rows}
