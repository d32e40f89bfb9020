"""The architectures `retrieval_*`: an encoder under a retrieval head, after Hill et al. (2016)."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from fairseq.criterions import CRITERION_REGISTRY
from fairseq.dataclass import FairseqDataclass
from torch import Tensor
from torch.nn import functional

from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds
from headword.data.word_vectors import read_word_vectors
from headword.decoding.network import compute_answer_prior
from headword.plugin.criteria import RetrievalCriterion
from headword.plugin.encoders import ClueEncoder
from headword.plugin.models.base import define_option
from headword.plugin.models.definition_base import DefinitionModel
from headword.plugin.modules.pretrained_embedding import PretrainedEmbedding
from headword.plugin.modules.retrieval_head import StandaloneRetrievalHead
from headword.ranking.assembly import PredictorBuilder
from headword.ranking.retrieval import Retriever

logger = logging.getLogger(__name__)


@dataclass
class RetrievalConfig(FairseqDataclass):
    encoder_embed_dim: int = define_option(
        256, "width of a gloss word's vector, without --gloss-vectors"
    )
    answer_dim: int = define_option(256, "width of an answer's vector, without --head-vectors")
    head_vectors: str = define_option("", "GloVe or word2vec file of vectors for the answers")
    gloss_vectors: str = define_option(
        "", "GloVe or word2vec file of vectors for the gloss's words"
    )
    tune_head_vectors: bool = define_option(False, "let --head-vectors learn")
    tune_gloss_vectors: bool = define_option(False, "let --gloss-vectors learn")
    dropout: float = define_option(0.1, "dropout probability")


class RetrievalModel(DefinitionModel):
    """A subclass only implements `build_encoder`."""

    head: StandaloneRetrievalHead
    head_ids: LexiconIds

    @classmethod
    def build_encoder(cls, cfg: Any, dictionary: Any, embed_dim: int) -> ClueEncoder:
        """Return an encoder whose `embedding` has that dimension."""
        raise NotImplementedError

    @classmethod
    def get_criteria(cls) -> tuple[str, ...]:
        kinds = CRITERION_REGISTRY.items()
        return tuple(name for name, kind in kinds if issubclass(kind, RetrievalCriterion))

    @classmethod
    def build_modules(cls, cfg: RetrievalConfig, task: Any) -> Self:
        lexicon, glosses, heads = task.prepared.lexicon, None, None
        if not task.loads_weights:  # a checkpoint opens without the files of vectors
            has_vector = torch.ones(len(lexicon), dtype=torch.bool)
            if cfg.gloss_vectors:
                glosses = PretrainedEmbedding(
                    Path(cfg.gloss_vectors), task.source_dictionary.symbols
                )
            if cfg.head_vectors:
                has_vector, heads = _load_head_vectors(Path(cfg.head_vectors), lexicon)
            widths = [
                glosses.width if glosses else cfg.encoder_embed_dim,
                cfg.answer_dim if heads is None else heads.shape[1],
            ]
            task.state.merge_state_dict({"widths": widths, "has_vector": has_vector})
        (embed_dim, answer_dim), has_vector = task.state.widths, task.state.has_vector.numpy()
        has_vector = _extend_to_lexicon(has_vector, task.prepared.generations)
        task.state.merge_state_dict({"has_vector": torch.from_numpy(has_vector)})
        counts = task.count_training_answers()
        if cfg.head_vectors:
            logger.info(
                "%d of %d answers have no vector: training skips their %d rows, and in a test "
                "they are misses",
                *((~has_vector).sum(), len(lexicon), counts[~has_vector].sum()),
            )

        model = cls()
        model.encoder = cls.build_encoder(cfg, task.source_dictionary, embed_dim)
        known = lexicon.select_subset(np.flatnonzero(has_vector))
        prior = compute_answer_prior(counts[has_vector])
        model.head = StandaloneRetrievalHead(model.encoder.width, answer_dim, known, prior)
        # [entry of the prepared lexicon]: its entry in the head's, with a last ABSENT for ABSENT.
        model.head_ids = np.append(np.where(has_vector, has_vector.cumsum() - 1, ABSENT), ABSENT)
        if glosses:
            glosses.load_into(model.encoder.embedding, cfg.tune_gloss_vectors)
        elif cfg.gloss_vectors:  # a checkpoint has them
            model.encoder.embedding.requires_grad_(cfg.tune_gloss_vectors)
        if heads is not None:
            model.head.set_table(functional.normalize(heads))
        model.head.answers.requires_grad_(cfg.tune_head_vectors or not cfg.head_vectors)
        return model

    def assemble_predictor(self, task: Any, builder: PredictorBuilder) -> Retriever:
        task.refuse_search_mode()
        lexicon = self.head.lexicon
        if listed := builder.words:
            entries = lexicon.find_ids(listed)
            builder = replace(builder, words=lexicon.select_subset(entries[entries != ABSENT]))
            known_count = np.count_nonzero(entries != ABSENT)
            logger.info("%d of the %d candidates have a vector", known_count, len(listed))
        prior = self.head.compute_weighted_prior().detach().float().cpu().numpy()
        return builder.build_retriever(lexicon, prior)


def _extend_to_lexicon(has_vector: Any, generations: Any) -> Any:
    """Each answer that `prepare --vocab-from` has added gets a vector."""
    for generation in range(generations.max() + 1):
        if (is_known := generations <= generation).sum() == len(has_vector):
            extended = np.ones(len(generations), bool)
            extended[is_known] = has_vector
            return extended
    raise HeadwordError("the checkpoint was trained on a directory with another lexicon")


def _load_head_vectors(path: Path, lexicon: Lexicon) -> tuple[Tensor, Tensor]:
    """Return the entries that have a vector, and the vectors. A phrase may be one word in the
    file."""
    letters = lexicon.get_letters(np.arange(len(lexicon))).astype(str).tolist()
    vectors = read_word_vectors(path, {*lexicon.displays, *letters})
    found = [
        vectors.get(display, vectors.get(joined))
        for display, joined in zip(lexicon.displays, letters, strict=True)
    ]
    has_vector = torch.tensor([vector is not None for vector in found])
    return has_vector, torch.from_numpy(np.stack([v for v in found if v is not None]))
