"""Train the span scorer that fills blanks in ordinary prose.

It reads the shipped clue model's encoder states, so it must be retrained with each new clue model.
"""

import argparse
from collections.abc import Sequence
from itertools import islice
from multiprocessing import Pool
from pathlib import Path

from headword.cloze.alignment import ScorerInputs
from headword.io.text_files import read_lines
from headword.plugin.export.graphs import write_graph
from headword.runtime.prose_reader import SCORER_PATH
from prose_reader.network import collate_inputs, train_scorer
from prose_reader.questions import Example, build_examples, read_written_examples

WRITTEN_PASSAGES = Path(__file__).parent / "prose_reader/prose.train.jsonl"
WRITTEN_SHARE = 0.08  # of the examples; the stories have few true paraphrases


def write_scorer(stories: Sequence[Example], written: list[Example], epoch_count: int) -> None:
    examples = [*stories, *written * round(WRITTEN_SHARE * len(stories) / len(written))]
    inputs = dict(zip(ScorerInputs._fields, collate_inputs(examples[:2]), strict=True))
    write_graph(
        train_scorer(examples, epoch_count), inputs, ("logits",), SCORER_PATH, widths=inputs
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", type=Path, help="JSON Lines, with article and highlights")
    parser.add_argument("--stories", dest="story_count", type=int, metavar="N", help="the first N")
    parser.add_argument("--epochs", type=int, default=4)
    options = parser.parse_args()
    with Pool() as pool:
        lines = islice(read_lines(options.stories), options.story_count)
        examples = [example for found in pool.imap(build_examples, lines, 10) for example in found]
    write_scorer(examples, read_written_examples(WRITTEN_PASSAGES), options.epochs)


if __name__ == "__main__":
    main()
