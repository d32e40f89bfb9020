"""Time headword through each interface, beside its peers, and print Markdown tables."""

import argparse
import os
from pathlib import Path

from benchmarks import clues, dictionary, others, scale, server, spelling, training
from benchmarks.bench import Bench

PARTS = {
    "clues": clues.measure_clues,
    "dictionary": dictionary.measure_dictionary,
    "search": spelling.measure_checkpoint,
    "exported": spelling.measure_exported,
    "training": training.measure_training,
    "others": others.measure_others,
    "server": server.measure_server,
    "scale": scale.measure_solving,
    "corpus": scale.measure_corpus,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="directory with clues/, grids/, cloze/, wordlists/")
    parser.add_argument("--work", type=Path, default=Path("work/benchmark"), help="kept for reuse")
    parser.add_argument("--peers", type=Path, help="Python with requirements/peers.txt")
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    parser.add_argument("--updates", type=int, default=2000, help="for each character decoder")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile its imports
    bench = Bench(options.data, options.work, options.peers, options.split, options.updates)
    for name in options.only:
        print(f"## {name}\n\n{PARTS[name](bench)}\n", flush=True)


if __name__ == "__main__":
    main()
