"""`headword calibrate`: fit the rerankers by maximum likelihood on held-out rows."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from headword.core.arrays import Integers
from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT, encode_words
from headword.core.query import Query, parse_query
from headword.core.text import extract_letters, normalize_text
from headword.decoding.network import encode_queries
from headword.io.tables import ANSWER, CLUE, read_valid_rows
from headword.plugin.patches.checkpoints import write_checkpoint_file
from headword.ranking.candidates import REST, UNFOUND, CandidateFeatures
from headword.ranking.first_stage import NEGLIGIBLE
from headword.ranking.pipeline import WITH_LENGTH, WITHOUT_LENGTH, RankingPipeline
from headword.ranking.reranker import DEFAULT_WEIGHTS, Reranker

logger = logging.getLogger(__name__)

_MAX_ROWS = 20_000
_UNITS, _UNITS_FROM_ROWS = 48, 5000  # on fewer rows, hidden units fit noise
_PATTERN_SHARE, _REVEALED_SHARE = 0.15, 0.45
_EPOCHS, _BATCH, _LEARNING_RATE, _DECAY = 12, 64, 6e-3, 0.05

Row = tuple[str, str]  # a clue, and the letters of its answer


def calibrate_model(
    model: Any,
    task: Any,
    checkpoint: Path,
    descriptions: Path | None,
    out: Path,
    guesses_in_doubt: bool = True,
) -> None:
    """`guesses_in_doubt` runs the decoder where many entries of a length fit, none probable."""
    if task.name == "cloze" or not isinstance(
        pipeline := model.build_predictor(task), RankingPipeline
    ):
        raise HeadwordError("only a gloss2head checkpoint can be calibrated")
    # Earlier rerankers would affect which features are gathered.
    initial = Reranker.from_weights(DEFAULT_WEIGHTS)
    pipeline.rerankers = {
        WITH_LENGTH: initial
        if guesses_in_doubt
        else replace(initial, decoding_threshold=NEGLIGIBLE),
        WITHOUT_LENGTH: initial,
    }
    valid = [
        (pair.clue, extract_letters(pair.answer)) for pair in task.prepared.read_pairs("valid")
    ]
    described = valid
    if descriptions:
        table = read_valid_rows(descriptions, (CLUE, ANSWER))
        described = [
            (row.values[0], extract_letters(normalize_text(row.values[1]))) for row in table
        ]
    rerankers = {}
    for kind, rows in ((WITH_LENGTH, valid), (WITHOUT_LENGTH, described)):
        batches = list(
            gather_features(pipeline, task.prepared.tokenizer, rows, kind == WITH_LENGTH)
        )
        if not (used := sum(np.count_nonzero(indices != ABSENT) for _, indices in batches)):
            raise HeadwordError("there are no usable rows to calibrate on")
        reranker, before, after = fit_reranker(batches)
        logger.info(f"{kind}: {used:,} rows, loss on them from {before:.3f} to {after:.3f} nats")
        threshold = pipeline.rerankers[kind].decoding_threshold
        rerankers[kind] = replace(reranker, decoding_threshold=threshold).to_lists()

    state = torch.load(checkpoint, "cpu")
    state["task_state"]["mixers"] = rerankers
    write_checkpoint_file(state, out)


def gather_features(
    pipeline: RankingPipeline, tokenizer: Any, rows: Sequence[Row], with_length: bool
) -> Iterator[tuple[CandidateFeatures, Integers]]:
    """Yield each batch's features, and each gold's index, or ABSENT if the query excludes it."""
    rng = random.Random(0)
    requests: list[tuple[Query, list[int], str]] = []
    for clue, letters in rng.sample(rows, min(len(rows), _MAX_ROWS)):
        revealed = _REVEALED_SHARE * (rng.random() < _PATTERN_SHARE)
        cells = (f"[{letter}]" if rng.random() < revealed else "?" for letter in letters)
        try:
            query = parse_query(clue, "".join(cells) if with_length else None)
            if query.clue and letters:
                requests.append((query, tokenizer.encode(query.clue), letters))
        except HeadwordError:
            continue  # `solve` would refuse this clue
    requests.sort(key=lambda item: (item[0].pattern.length or 0, len(item[1])))
    for start in tqdm(range(0, len(requests), _BATCH), unit=" batches", leave=False, disable=None):
        queries, tokens, golds = zip(*requests[start : start + _BATCH], strict=True)
        found = pipeline.gather_features(
            queries, encode_queries(pipeline.network, queries, tokens), 1
        )
        is_right = np.zeros_like(found.possible)
        is_right[:, :REST] = found.letters == encode_words(golds)[:, None]
        is_right[:, REST] = pipeline.lexicon.find(encode_words(golds)) != ABSENT
        is_right[:, UNFOUND] = True
        indices = is_right.argmax(1)  # the first that applies
        yield found, np.where(found.possible[np.arange(len(indices)), indices], indices, ABSENT)


def fit_reranker(
    batches: Sequence[tuple[CandidateFeatures, Integers]],
) -> tuple[Reranker, float, float]:
    """Return the reranker, and the mean loss before and after fitting."""
    names = sorted({*DEFAULT_WEIGHTS, *(name for found, _ in batches for name in found.names)})
    golds = torch.from_numpy(np.concatenate([indices[indices != ABSENT] for _, indices in batches]))
    depth = max(found.possible.shape[1] for found, _ in batches)
    features = torch.zeros(len(golds), depth, len(names))
    impossible, filled = torch.ones(len(golds), depth, dtype=torch.bool), 0
    for found, indices in batches:
        possible = found.possible[usable := indices != ABSENT]
        block = slice(filled, filled := filled + len(possible)), slice(possible.shape[1])
        features[block] = torch.from_numpy(found.stack_features(names)[:, usable]).permute(1, 2, 0)
        impossible[block] = torch.from_numpy(~possible)

    generator = torch.Generator().manual_seed(0)
    units = _UNITS if len(golds) >= _UNITS_FROM_ROWS else 0
    start = torch.tensor([DEFAULT_WEIGHTS.get(name, 0.0) for name in names])
    change, bias, out = (nn.Parameter(torch.zeros(size)) for size in (len(names), units, units))
    hidden = nn.Parameter(0.1 * torch.randn(len(names), units, generator=generator))

    def compute_loss(rows: Tensor) -> Tensor:
        batch = features[rows]
        logits = batch @ (start + change) + (batch @ hidden + bias).relu() @ out
        return functional.cross_entropy(logits.masked_fill(impossible[rows], -1e4), golds[rows])

    @torch.no_grad()
    def compute_mean_loss() -> float:
        batches = torch.arange(len(golds)).split(_BATCH)
        return sum(float(compute_loss(rows)) * len(rows) for rows in batches) / len(golds)

    before = compute_mean_loss()
    optimizer = torch.optim.AdamW([change, hidden, bias, out], _LEARNING_RATE, weight_decay=_DECAY)
    steps = _EPOCHS * -(-len(golds) // _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(_EPOCHS):
        for rows in torch.randperm(len(golds), generator=generator).split(_BATCH):
            optimizer.zero_grad()
            torch.autograd.backward(compute_loss(rows))
            optimizer.step()
            schedule.step()
    linear, first, offset, second = (
        np.array(part.detach().numpy()) for part in (start + change, hidden, bias, out)
    )
    return Reranker(names, linear, first, offset, second), before, compute_mean_loss()
