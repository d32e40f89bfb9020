"""List a word's senses."""

import argparse
import json

from headword.cli.answer_format import format_credit, format_meaning
from headword.cli.common import add_glossary_argument, escape_text
from headword.core.errors import HeadwordError, quote_text
from headword.core.parts_of_speech import PARTS_OF_SPEECH

_MAX_RELATED_COUNT = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("word", nargs="+", metavar="WORD", help="a word or a phrase")
    parser.add_argument("--pos", help=f"list only the senses of a {', '.join(PARTS_OF_SPEECH)}")
    add_glossary_argument(parser)
    parser.add_argument("--json", action="store_true", help="print a line of JSON")


def run(options: argparse.Namespace) -> int:
    from headword.io.glossaries import read_glossary
    from headword.runtime.meanings import SenseIndex

    word, senses = (
        " ".join(options.word),
        read_glossary(options.glossary) if options.glossary else (),
    )
    meanings = SenseIndex(senses).define_word(word, options.pos)
    if options.json:
        print(json.dumps({"word": word, "meanings": list(map(vars, meanings))}))
        return int(not meanings)
    if not meanings:
        kind = f" as {options.pos}" if options.pos else ""
        raise HeadwordError(f"the dictionary has no sense of {quote_text(word)}{kind}")
    print(escape_text(word))
    for number, meaning in enumerate(meanings, 1):
        print(format_meaning(meaning, f"{number:>4}  "))
        for name, words in (("similar", meaning.synonyms), ("opposite", meaning.antonyms)):
            if words:
                print(f"{'':11}{name}: {', '.join(words[:_MAX_RELATED_COUNT])}")
    for line in format_credit(meanings):
        print(line)
    return 0
