"""The peer for an exported decoder: a fairseq Transformer in CTranslate2, as int8. Prints JSON."""

import json
import os
import sys
import time
from collections import defaultdict
from pathlib import Path

import ctranslate2


def convert_checkpoint(directory: str, checkpoint: str, data: str) -> None:
    import argparse

    import torch

    torch.serialization.add_safe_globals([argparse.Namespace])
    converter = ctranslate2.converters.FairseqConverter(checkpoint, data)
    converter.convert(directory, quantization="int8")


def decode_clues(directory: str, file: str, beam: str) -> None:
    """A batch for each core, of one answer length. The clues come tokenised, which is not timed."""
    translator = ctranslate2.Translator(directory, inter_threads=os.cpu_count(), intra_threads=1)
    clues, rows_of = json.loads(Path(file).read_bytes()), defaultdict(list)
    start = time.perf_counter()
    for row, (_, length) in enumerate(clues):
        rows_of[length].append(row)
    pending = {}
    for length, rows in rows_of.items():
        results = translator.translate_batch(
            [[*clues[row][0], f"<{length}>"] for row in rows],
            max_batch_size=32,
            asynchronous=True,
            beam_size=int(beam),
            num_hypotheses=10,
            min_decoding_length=length,
            max_decoding_length=length,
        )
        pending.update(zip(rows, results, strict=True))
    answers = [list(map("".join, pending[row].result().hypotheses)) for row in range(len(clues))]
    print(json.dumps({"seconds": time.perf_counter() - start, "answers": answers}))


if __name__ == "__main__":
    {"convert": convert_checkpoint, "spell": decode_clues}[sys.argv[1]](*sys.argv[2:])
