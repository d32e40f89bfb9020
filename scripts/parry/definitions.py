"""The dictionary senses that the papers' models train on."""

import re
from collections.abc import Iterator
from pathlib import Path

from clue_model.sources import EXAMPLE, LABELS, TAXON
from headword.core.text import format_display, normalize_text
from headword.io.tables import ANSWER, CLUE, read_table

_EXCLUDED_SENSE = re.compile(
    r"^\([^)]*\b(obsolete|archaic|rare|dialect\w*|nonstandard|slur|offensive|derogatory)\b"
    r"|\[(obs|r|prov|scot)\b|^(obsolete|archaic|misspelling|eye dialect|pronunciation spelling) "
    r"|^see |\b(ethnic slur|offensive (term|name))"
)


def read_definitions(path: Path, max_words: int) -> Iterator[tuple[str, str]]:
    """Current senses, without labels and examples, cut to their opening."""
    for row in read_table(path, (CLUE, ANSWER)):
        text, word = normalize_text(row.values[0]), format_display(row.values[1])
        is_affix = row.values[1].strip("-") != row.values[1]
        if is_affix or _EXCLUDED_SENSE.search(text) or TAXON.match(word) or word.count(" ") > 3:
            continue
        text = EXAMPLE.split(LABELS.sub("", text).strip())[0]
        if text := " ".join(text.split()[:max_words]).strip(" .;,:"):
            yield text, word
