"""Build the shipped dictionary, for the words of the shipped clue model."""

import argparse
from pathlib import Path

import numpy as np

from clue_model.senses import SenseCollector
from clue_model.sources import PARENTHESES, Sources, get_letters
from headword.core.lexicon import ABSENT, Lexicon, encode_words
from headword.io.dictionary import (
    DICTIONARY_LEXICON_PATH,
    DICTIONARY_PATH,
    WordFlag,
    write_dictionary,
)

REFERENCE_WORKS = [
    *(f"dictionaries/{name}" for name in ("wiktionary", "wordnet", "plain", "idioms", "learner")),
    *(f"wordlists/{name}" for name in ("ukacd", "famous-names", "ngrams")),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that docs/model-card.md describes")
    parser.add_argument("--out", type=Path, default=DICTIONARY_PATH)
    options = parser.parse_args()
    sources = Sources(options.data)
    words = Lexicon.load(DICTIONARY_LEXICON_PATH)
    collector = SenseCollector(sources, words.cased_displays)
    senses = {letters: found for letters, found in collector.senses.items() if found}

    titles = {get_letters(PARENTHESES.sub("", title)) for title, *_ in sources.articles}
    listed = {get_letters(w) for name in REFERENCE_WORKS for w in sources.read_headwords(name)}
    keys, flags = list(map(get_letters, words.displays)), []
    for letters in keys:
        names = {sense.part_of_speech.upper() for sense in senses.get(letters, ())}
        if not names and letters not in listed and letters not in titles:
            names.add("CROSSWORD_ONLY")
        flags.append(sum(WordFlag[name] for name in names))
    bases = words.find(encode_words(collector.bases.get(letters, "") for letters in keys))
    roots = np.where((bases != ABSENT) & (bases[bases] != ABSENT), bases[bases], bases)
    write_dictionary(options.out, words, senses, np.array(flags, np.uint8), roots)
    print(f"{len(senses):,} words with senses, in {options.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
