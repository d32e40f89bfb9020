"""Select the rows and the answers that the shipped clue model learns from.

Reads only training clues, dictionaries, knowledge and word lists. The rerankers' rows are held out
of those, so no valid or test file has any part in the model.
"""

import argparse
from pathlib import Path

from clue_model.capitals import Capitalizer
from clue_model.sources import Pairs, Sources, get_letters
from clue_model.tables import Tables, build_tables
from headword.core.text import format_display
from headword.io.word_lists import read_written_words

CORRECTIONS = Path(__file__).parent / "clue_model/display_corrections.txt"


def write_table(path: Path, pairs: Pairs) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (f"{clue}\t{answer}\n" for clue, answer in [("clue", "answer"), *pairs])
    path.write_text("".join(lines), encoding="utf-8")
    print(f"{path}: {len(pairs):,} rows")


def write_tables(tables: Tables, capitalizer: Capitalizer, output_directory: Path) -> None:
    displays = {letters: capitalizer.capitalize(form) for letters, form in tables.displays.items()}
    corrections = {get_letters(display): display for display in read_written_words(CORRECTIONS)}
    displays |= {letters: corrections[letters] for letters in corrections.keys() & displays.keys()}
    for group, named_pairs in (("indexed", tables.indexed), ("auxiliary", tables.auxiliary)):
        for name, pairs in named_pairs.items():
            rows = [(clue, displays[get_letters(answer)]) for clue, answer in pairs]
            write_table(output_directory / group / f"{name}.tsv", rows)
    for name, pairs in tables.held_out.items():
        write_table(output_directory / f"held-out/{name}.tsv", pairs)
    # Of several forms of an answer, `prepare` displays the last.
    variants = sorted(tables.variants - set(map(format_display, displays.values())))
    answers = [*variants, *sorted(displays.values())]
    for name, words in (("answers", answers), ("sayings", sorted(tables.sayings))):
        (output_directory / f"{name}.txt").write_text("".join(f"{word}\n" for word in words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that docs/model-card.md describes")
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    sources = Sources(options.data)
    tables = build_tables(sources)
    write_tables(tables, Capitalizer(sources, tables.usage), options.out)


if __name__ == "__main__":
    main()
