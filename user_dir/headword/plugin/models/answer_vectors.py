"""Initialize answer vectors with an encoder."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from headword.core.lexicon import LexiconIds, encode_words
from headword.core.limits import MAX_CLUE_TOKENS
from headword.core.text import extract_letters
from headword.data.prepared_directory import PreparedDirectory
from headword.decoding.network import ANSWER_TEXT, UNKNOWN_LENGTH, pad_tokens
from headword.plugin.encoders import ClueEncoder

logger = logging.getLogger(__name__)

_DEFINED_BELOW = 10  # rows; a more frequent answer gains nothing from its definition
_DEFINITION_WORDS = 12
_MAX_DEFINITIONS = 8  # of a new answer
_TEXT_WEIGHT = 0.3  # of a new answer's own text, beside the mean of its definitions
_BATCH_SIZES = {"cpu": 128, "cuda": 8192}


@torch.no_grad()
def encode_texts(encoder: ClueEncoder, tokens: Sequence[Sequence[int]], length: int) -> Tensor:
    """[text, embed_dim]: the summaries, on the CPU. `length` is the same for every text."""
    device, was_training = next(encoder.parameters()).device, encoder.training
    order, batch_size = np.argsort([*map(len, tokens)], kind="stable"), _BATCH_SIZES[device.type]
    summaries = torch.zeros(len(tokens), encoder.width)
    encoder.eval()
    for start in tqdm(range(0, len(order), batch_size), unit=" batches", leave=False, disable=None):
        rows = order[start : start + batch_size].tolist()
        batch = torch.from_numpy(pad_tokens([tokens[row] for row in rows])).to(device)
        encoding = encoder(batch, None, torch.full_like(batch[:, 0], length))
        summaries[rows] = encoding.summary.float().cpu()
    encoder.train(was_training)
    return summaries


def encode_lexicon(
    encoder: ClueEncoder, prepared: PreparedDirectory, definition_files: Sequence[int]
) -> Tensor:
    """Return a unit vector for each entry's text. Cached, as resuming builds the model again."""
    texts = _build_answer_texts(prepared, definition_files)
    digest = hashlib.sha256("\n".join(texts).encode())
    for parameter in encoder.parameters():
        digest.update(parameter.detach().numpy().tobytes())

    def encode(directory: Path) -> None:
        logger.info("encoding %d answers, once for this directory and encoder", len(texts))
        encoder.to("cuda" if torch.cuda.is_available() else "cpu")
        summaries = encode_texts(encoder, [*map(prepared.tokenizer.encode, texts)], ANSWER_TEXT)
        encoder.cpu()
        np.save(directory / "vectors.npy", functional.normalize(summaries).half().numpy())

    directory = prepared.load_cached(f"answers-{digest.hexdigest()[:16]}", encode)
    return torch.from_numpy(np.load(directory / "vectors.npy")).float()


def _build_answer_texts(prepared: PreparedDirectory, definition_files: Sequence[int]) -> list[str]:
    """Each display form; for a rare answer, with its first definition in those files."""
    texts = list(prepared.lexicon.displays)
    if not definition_files:
        return texts
    rows = [pair for pair in prepared.read_pairs("train") if pair.source in definition_files]
    entries = prepared.lexicon.find(encode_words(extract_letters(pair.answer) for pair in rows))
    is_rare = prepared.counts.sum(1) < _DEFINED_BELOW
    for entry, first in zip(*np.unique(entries, return_index=True), strict=True):
        if is_rare[entry]:
            texts[entry] += ": " + " ".join(rows[first].clue.split()[:_DEFINITION_WORDS])
    return texts


@torch.no_grad()
def estimate_new_vectors(model: Any, prepared: PreparedDirectory, entries: LexiconIds) -> Tensor:
    """Estimate unit vectors for new entries of the head, from their text and training clues."""
    displays = [model.head.lexicon.displays[entry] for entry in entries.tolist()]
    indices = {extract_letters(display): index for index, display in enumerate(displays)}
    clues: defaultdict[int, list[str]] = defaultdict(list)
    for pair in prepared.read_pairs("train") if "train" in prepared.splits else ():
        if (index := indices.get(extract_letters(pair.answer))) is not None:
            clues[index].append(pair.clue)
    rows = [
        (index, clue)
        for index, entry_clues in clues.items()
        for clue in entry_clues[:_MAX_DEFINITIONS]
    ]

    def encode(texts: Sequence[str], length: int) -> Tensor:
        tokens = [prepared.tokenizer.encode(text, MAX_CLUE_TOKENS) for text in texts]
        summaries = encode_texts(model.encoder, tokens, length)
        vectors: Tensor = model.head(summaries.to(model.fingerprint)).float().cpu()
        return vectors

    vectors = _TEXT_WEIGHT * encode(displays, ANSWER_TEXT)
    owners = torch.tensor([index for index, _ in rows], dtype=torch.int64)
    definitions = encode([clue for _, clue in rows], UNKNOWN_LENGTH)
    sums = torch.zeros_like(vectors).index_add_(0, owners, definitions)
    return functional.normalize(vectors + functional.normalize(sums))
