"""The peer for clues: sentence-transformers' MiniLM and a flat FAISS index. Prints JSON.

It runs in an environment of its own, as it cannot share a version of `tokenizers` with headword.
"""

import json
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import faiss
import numpy as np
import onnxruntime
import torch
from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
faiss.cvar.distance_compute_blas_threshold = 20  # by default, most batches would not use BLAS


def load_quantized_model(directory: Path) -> SentenceTransformer:
    """int8 in ONNX Runtime beat torch and float ONNX, once its threads stopped spinning."""
    torch.set_num_threads(1)  # it only pools
    session = onnxruntime.SessionOptions()
    session.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options = {"file_name": "onnx/model_quint8_avx2.onnx", "session_options": session}
    return SentenceTransformer(
        str(directory / "int8"), backend="onnx", model_kwargs=options, local_files_only=True
    )


def build_index(directory: Path, lexicon: Path) -> None:
    SentenceTransformer(MODEL).save(str(directory / "torch"))
    exported = SentenceTransformer(str(directory / "torch"), backend="onnx")
    exported.save(str(directory / "int8"))
    export_dynamic_quantized_onnx_model(exported, "avx2", str(directory / "int8"))
    words = lexicon.read_text().splitlines()  # in order of length
    vectors = load_quantized_model(directory).encode(words, batch_size=64)
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    faiss.write_index(index, str(directory / "index.faiss"))
    np.save(directory / "lengths.npy", [sum(map(str.isalnum, word)) for word in words])
    (directory / "words.txt").write_text("\n".join(words))


class Peer:
    def __init__(self, directory: Path) -> None:
        self.model = load_quantized_model(directory)
        faiss.omp_set_num_threads(os.cpu_count())
        self.index = faiss.read_index(str(directory / "index.faiss"), faiss.IO_FLAG_MMAP_IFC)
        self.lengths = np.load(directory / "lengths.npy")
        self.words = (directory / "words.txt").read_text().split("\n")

    def solve(self, clues: Sequence[tuple[str, int | None]]) -> list[list[str]]:
        """With a length, only that part of the index is searched."""
        vectors = self.model.encode([text for text, _ in clues], batch_size=32)
        rows_of, found = defaultdict(list), np.zeros((len(clues), 10), np.int64)
        for row, (_, length) in enumerate(clues):
            rows_of[length or 0].append(row)
        for length, rows in rows_of.items():
            part = faiss.IDSelectorRange(*self.lengths.searchsorted([length, length + 1]).tolist())
            options = faiss.SearchParameters(sel=part) if length else None
            found[rows] = self.index.search(vectors[rows], 10, params=options)[1]
        return [[self.words[entry] for entry in entries] for entries in found.tolist()]


def main(action: str, directory: str, file: str) -> None:
    """`build` from a lexicon, or solve a JSON list of clues: `each` alone, or `all` at once."""
    if action == "build":
        return build_index(Path(directory), Path(file))
    peer, clues = Peer(Path(directory)), json.loads(Path(file).read_bytes())
    took, answers = [], []
    for batch in [[clue] for clue in clues] if action == "each" else [clues]:
        start = time.perf_counter()
        answers += peer.solve(batch)
        took.append(time.perf_counter() - start)
    return print(json.dumps({"seconds": statistics.median(took), "answers": answers}))


if __name__ == "__main__":
    main(*sys.argv[1:])
