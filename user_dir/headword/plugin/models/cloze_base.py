"""The base class of the cloze architectures."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fairseq.dataclass import FairseqDataclass
from torch import Tensor, nn

from headword.cloze.batch import ENTITY_ROWS, RARE_ROWS
from headword.core.alphabet import PAD
from headword.plugin.models.base import HeadwordModel, define_option
from headword.plugin.modules.pretrained_embedding import PretrainedEmbedding

Inputs = dict[str, Tensor]  # see `make_batch`
IMPOSSIBLE = -1e4


class ReaderOutput(NamedTuple):
    scores: Tensor  # [question, entity], log probabilities
    attention: Tensor  # [question, document word]


class ClozeModel(HeadwordModel):
    task_name = "cloze"
    uses_features = False
    shuffles_entities = True  # in training, so that an entity's number carries no information

    @classmethod
    def get_criteria(cls) -> tuple[str, ...]:
        return ("cloze_nll",)

    def forward(self, inputs: Inputs) -> ReaderOutput:
        raise NotImplementedError


def normalize_over_entities(logits: Tensor, inputs: Inputs) -> Tensor:
    return logits.float().masked_fill(inputs["entity_rows"] < 0, IMPOSSIBLE).log_softmax(1)


@dataclass
class RecurrentReaderConfig(FairseqDataclass):
    embed_dim: int = define_option(64, "width of a word's vector, without --word-vectors")
    hidden_dim: int = define_option(128, "recurrent units in each direction")
    word_vectors: str = define_option("", "GloVe or word2vec file to start the words' vectors from")
    fix_word_vectors: bool = define_option(False, "keep those fixed")
    dropout: float = define_option(0.1, "dropout probability")


def build_word_embedding(cfg: RecurrentReaderConfig, task: Any) -> nn.Embedding:
    """Its last rows are the entities'."""
    known, pretrained = task.prepared.vocabulary.known, None
    if not task.from_checkpoint:  # a checkpoint loads without the file of vectors
        pretrained = (
            PretrainedEmbedding(Path(cfg.word_vectors), known) if cfg.word_vectors else None
        )
        task.state.merge_state_dict(
            {"embed_dim": pretrained.width if pretrained else cfg.embed_dim}
        )
    table = nn.Embedding(len(known) + RARE_ROWS + ENTITY_ROWS, task.state.embed_dim, PAD)
    nn.init.normal_(table.weight, std=float(pretrained.vectors.std()) if pretrained else 0.5)
    if pretrained:
        pretrained.load_into(table, not cfg.fix_word_vectors)
    return table
