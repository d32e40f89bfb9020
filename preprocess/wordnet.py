"""WordNet's database directory (Debian's wordnet-base: /usr/share/wordnet) to a table."""

import re
from collections.abc import Iterator
from pathlib import Path

from headword.core.errors import HeadwordError
from headword.io.text_files import read_lines

from conversion import run_converter

# An example follows punctuation or ends the gloss. A few lack their opening quotation mark.
_EXAMPLES = re.compile(r'(?:[;:,.]|\be\.g\.,?) *".*|;[^;"]*"$')
_QUOTATION = re.compile(r' ?\([^()]*"[^()]*\)|"[^"]*"')
_POSITION_MARK = re.compile(r"\((?:a|p|ip)\)$")


def read_database(directory: Path) -> Iterator[tuple[str, str, str]]:
    """One row for each word of each synset."""
    files = [directory / f"data.{part}" for part in ("noun", "verb", "adj", "adv")]
    if not (files := [path for path in files if path.exists()]):
        raise HeadwordError(f"{directory} has no data.noun, data.verb, data.adj or data.adv")
    for path in files:
        for number, line in enumerate(read_lines(path), 1):
            if line[:1].isspace() or not line:  # the licence
                continue
            try:
                synset, gloss = line.split("|", 1)
                _, _, part_of_speech, count, *remainder = synset.split()
                words = remainder[: 2 * int(count, 16) : 2]
            except ValueError:
                raise HeadwordError(f"{path}, line {number}: not a synset") from None
            words = [_POSITION_MARK.sub("", word).replace("_", " ") for word in words]
            definition = _remove_examples(gloss, words)
            yield from ((definition, word, part_of_speech) for word in words)


def _remove_examples(gloss: str, words: list[str]) -> str:
    """Any other quotation goes only if it would give a word away."""
    stems = [word.lower()[: max(len(word) - 1, 3)] for word in words]

    def remove_leak(quotation: re.Match[str]) -> str:
        return "" if any(stem in quotation[0].lower() for stem in stems) else quotation[0]

    return _QUOTATION.sub(remove_leak, _EXAMPLES.sub("", gloss.strip())).strip(" ;,(")


if __name__ == "__main__":
    run_converter(__doc__, ("definition", "word", "pos"), read_database)
