"""The English senses in a Wiktextract JSON Lines file, plain or compressed, to a table.

Senses that only point to another word ("plural of cat") are left out.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from headword.io.text_files import read_lines

from conversion import report_skipped, run_converter

_REFERENCE_TAGS = ("form-of", "alt-of", "synonym-of")
_REFERENCE = re.compile(
    r"(?:synonym|(?:alternative|obsolete|archaic) (?:form|spelling)|misspelling) of ", re.I
)


def read_dump(path: Path) -> Iterator[tuple[str, str, str]]:
    """A dump runs to many gigabytes, so it is read a line at a time."""
    for number, line in enumerate(read_lines(path), 1):
        try:
            yield from _extract_rows(json.loads(line)) if line.strip() else ()
        except (ValueError, KeyError, TypeError, AttributeError):
            report_skipped(f"line {number}", "not a Wiktextract entry")


def _extract_rows(entry: dict[str, Any]) -> list[tuple[str, str, str]]:
    if entry.get("lang_code", "en") != "en" or entry.get("lang", "English") != "English":
        return []
    return [
        # A subsense lists its parents' glosses before its own, and may mean nothing without them.
        (
            " ".join(dict.fromkeys(map(str.strip, sense["glosses"]))),
            entry["word"].strip(),
            entry.get("pos", ""),
        )
        for sense in entry.get("senses", ())
        if sense.get("glosses") and not _is_reference(sense)
    ]


def _is_reference(sense: dict[str, Any]) -> bool:
    names = {name.replace("_", "-") for name in [*sense, *sense.get("tags", ())]}
    return not names.isdisjoint(_REFERENCE_TAGS) or bool(_REFERENCE.match(sense["glosses"][0]))


if __name__ == "__main__":
    run_converter(__doc__, ("definition", "word", "pos"), read_dump)
