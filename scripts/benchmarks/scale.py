"""The usual size of each job, and ten times that."""

import random
import shutil
from collections.abc import Iterator
from itertools import cycle, islice

from benchmarks.bench import Bench, run_command
from benchmarks.spellers import TASK
from headword.io.tables import ANSWER, CLUE, read_table
from headword.io.word_lists import read_word_list
from reporting import format_table

HEADER = ["Work", "Usual size", "Time, memory", "Ten times", "Time, memory"]


def measure_solving(bench: Bench) -> str:
    requests = [clue.with_length for clue in bench.clues]
    batch, one, some = (
        ["`solve --input`, clues"],
        ["`--words`, one clue"],
        ["`--words`, 1,000 clues"],
    )
    for times in (1, 10):
        solve = ["headword", "solve", "--json"]
        file = bench.write_clues(islice(cycle(requests), count := 10_000 * times))
        batch += [f"{count:,}", run_command(*solve, "--input", file)]
        words = bench.write_table(
            "words.txt", "# words", islice(_generate_words(bench), count := 200_000 * times)
        )
        one += [f"{count:,}", run_command(*solve, "--words", words, "Garlic unit (5)")]
        some += [
            f"{count:,}",
            run_command(*solve, "--words", words, "--input", bench.write_clues(requests[:1000])),
        ]
    return format_table(HEADER, [batch, one, some])


def _generate_words(bench: Bench) -> Iterator[list[str]]:
    """A constructor's list, and then made-up phrases of its words."""
    words, rng = (
        read_word_list(bench.data / "wordlists/scored.txt.xz").lexicon.displays,
        random.Random(0),
    )
    yield from ([f"{word.upper()};50"] for word in words)
    short = [word.upper() for word in words if len(word) < 8]
    while True:
        yield ["".join(rng.sample(short, 2)) + ";30"]


def measure_corpus(bench: Bench) -> str:
    """Each further copy of a clue gains a word, so that repeats are no commoner than before."""
    rows = [row.values for row in read_table(bench.data / "clues/nyt.train.tsv.xz", (CLUE, ANSWER))]
    endings = [
        "",
        " maybe",
        " say",
        " briefly",
        " perhaps",
        " once",
        " often",
        " abroad",
        " at times",
        " to some",
    ]
    prepare, train = ["`prepare`, rows"], ["`fairseq-train`, to its 10th update"]
    for times in (1, 10):
        copies = ((clue + end, answer) for end in endings[:times] for clue, answer in rows)
        file, out = bench.write_table("corpus.tsv", "clue\tanswer", copies), bench.work / "corpus"
        size = f"{times * len(rows):,}"
        prepare += [size, run_command("headword", "prepare", "--train", file, "--out", out)]
        options = ["--arch", "gloss2char_lstm", "--optimizer", "adam", "--batch-size", 128]
        options += ["--max-update", 10, "--disable-validation", "--no-save", "--save-dir", out]
        train += [size, run_command("fairseq-train", out, *TASK, *options, "--num-workers", 0)]
        shutil.rmtree(out)
        file.unlink()
    return format_table(HEADER, [prepare, train])
