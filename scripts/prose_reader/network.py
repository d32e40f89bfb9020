"""The span scorer, and its training loop."""

import random
from collections.abc import Sequence
from itertools import batched

import numpy as np
import torch
from torch import Tensor, nn

from headword.core.arrays import pad_and_stack
from prose_reader.questions import Example

HIDDEN_SIZE, RANK, DROPOUT = 96, 32, 0.15
BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 32, 4e-3, 0.1


class SpanScorer(nn.Module):
    """Gives a logit to each span, and a last one to the answer's being absent."""

    def __init__(self, feature_count: int, dimension: int) -> None:
        super().__init__()
        self.span, self.blank = nn.Linear(dimension, RANK), nn.Linear(3 * dimension, RANK)
        self.dropout = nn.Dropout(DROPOUT)
        self.hidden = nn.Sequential(
            nn.Linear(feature_count + 3 * RANK, HIDDEN_SIZE),
            nn.ReLU(),
            nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE // 2),
            nn.ReLU(),
        )
        self.out, self.absent = nn.Linear(HIDDEN_SIZE // 2, 1), nn.Linear(HIDDEN_SIZE // 2, 1)

    def forward(self, features: Tensor, span_states: Tensor, blank_states: Tensor) -> tuple[Tensor]:
        spans = self.dropout(self.span(4 * span_states))
        blanks = self.blank(self.dropout(4 * blank_states))[:, None]
        parts = [2 * features, spans, spans * blanks, blanks.expand_as(spans)]
        hidden = self.hidden(torch.cat(parts, 2))
        is_padding = features.abs().sum(2) == 0
        logits = (self.out(hidden)[..., 0] + (spans * blanks).sum(2)).masked_fill(is_padding, -1e4)
        pooled = (logits.softmax(1)[..., None] * hidden).sum(1)
        return (torch.cat([logits, self.absent(pooled)], 1),)


def collate_inputs(examples: Sequence[Example]) -> list[Tensor]:
    columns = zip(*(example.inputs for example in examples), strict=True)
    return [torch.from_numpy(pad_and_stack(column)).float() for column in columns]


def compute_loss(scorer: SpanScorer, examples: Sequence[Example]) -> Tensor:
    log_probabilities = scorer(*collate_inputs(examples))[0].log_softmax(1)
    mask = np.full(log_probabilities.shape, -1e4, np.float32)
    for row, example in zip(mask, examples, strict=True):
        row[example.targets or [-1]] = 0
    return -(log_probabilities + torch.from_numpy(mask)).logsumexp(1).mean()


def train_scorer(examples: Sequence[Example], epoch_count: int) -> SpanScorer:
    torch.manual_seed(0)
    rng, inputs = random.Random(0), examples[0].inputs
    scorer = SpanScorer(inputs.features.shape[1], inputs.span_states.shape[1])
    optimizer = torch.optim.AdamW(scorer.parameters(), weight_decay=WEIGHT_DECAY)
    step_count = epoch_count * (len(examples) // BATCH_SIZE + 1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, step_count)
    for epoch in range(1, epoch_count + 1):
        by_size = sorted(examples, key=lambda e: len(e.inputs.features) + 20 * rng.random())
        batches, total = list(batched(by_size, BATCH_SIZE)), 0.0
        for batch in rng.sample(batches, len(batches)):
            optimizer.zero_grad()
            (loss := compute_loss(scorer, batch)).backward()
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch}: loss {total / len(batches):.3f}", flush=True)
    return scorer.eval()
