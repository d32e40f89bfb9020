"""The task `cloze`: from a document and a query with a blank, to an entity."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from fairseq.data import data_utils
from fairseq.dataclass import FairseqDataclass
from fairseq.tasks import register_task
from torch import Tensor

from headword.cloze.batch import make_batch
from headword.cloze.passage import Document, Passage
from headword.cloze.tokens import MARKER
from headword.core.alphabet import END
from headword.core.errors import HeadwordError
from headword.data.cloze_directory import SOURCE_LANGUAGE, TARGET_LANGUAGE, ClozeDirectory
from headword.plugin.datasets.clues import InteractiveDataset
from headword.plugin.datasets.dictionaries import ReadableDictionary
from headword.plugin.datasets.questions import QuestionDataset
from headword.plugin.models.base import define_option
from headword.plugin.models.cloze_base import normalize_over_entities
from headword.plugin.patches.errors import report_user_errors
from headword.plugin.tasks.base import HeadwordTask
from headword.plugin.tasks.generators import FairseqHypotheses, encode_hypothesis


@dataclass
class ClozeConfig(FairseqDataclass):
    data: str = define_option("???", "a directory written by `headword prepare --task cloze`")
    source_shares: str = define_option(
        "", "share of each training file to draw every epoch, as 1,0.5"
    )


@dataclass
class _NoSearch:
    """A reader scores every candidate at once."""

    scores_reference: bool
    eos = END


@register_task("cloze", dataclass=ClozeConfig)
class ClozeTask(HeadwordTask):
    name = "cloze"

    def __init__(self, cfg: ClozeConfig, prepared: ClozeDirectory) -> None:
        super().__init__(cfg, prepared)
        self.vocabulary = prepared.vocabulary
        symbols = self.vocabulary.symbols
        self.clue_dictionary = ReadableDictionary(symbols, " ".join)
        self.answer_dictionary = ReadableDictionary(
            symbols[self.vocabulary.first_entity :], " ".join
        )

    @classmethod
    def setup_task(cls, cfg: ClozeConfig, **options: Any) -> Self:
        with report_user_errors():
            return cls(cfg, ClozeDirectory(Path(cfg.data)))

    @report_user_errors()
    def load_dataset(self, split: str, **options: Any) -> None:
        entries = self.prepared.read_entries(split)
        prefix = self.prepared.path / f"{split}.{SOURCE_LANGUAGE}-{TARGET_LANGUAGE}"
        lines = data_utils.load_indexed_dataset(f"{prefix}.{SOURCE_LANGUAGE}")
        answers = [self.target_dictionary.index(entry.answer) for entry in entries]
        dataset = self.datasets[split] = QuestionDataset(lines, entries, answers, self)
        self.configure_dataset(options, dataset, (entry.source for entry in entries))

    def build_generator(self, models: list[Any], args: Any, **options: Any) -> _NoSearch:
        return _NoSearch(getattr(args, "score_reference", False))

    @property
    def uses_features(self) -> bool:
        return any(model.uses_features for model in self.models)

    @property
    def shuffles_entities(self) -> bool:
        return all(model.shuffles_entities for model in self.models)

    @torch.no_grad()
    def inference_step(
        self,
        generator: _NoSearch,
        models: list[Any],
        sample: dict[str, Any],
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> list[FairseqHypotheses]:
        if constraints is None:
            names = [[f"{MARKER}{number}" for number in written] for written in sample["written"]]
            ranked = self._rank_entities(models, sample["reading"], names)
            if not generator.scores_reference:
                return ranked
            return [
                [hypothesis for hypothesis in hypotheses if hypothesis["tokens"][0] == reference]
                or [encode_hypothesis([reference], -math.inf)]
                for hypotheses, reference in zip(
                    ranked, sample["target"][:, 0].tolist(), strict=True
                )
            ]
        return [self._predict_interactive(models, self.typed[row]) for row in constraints.tolist()]

    def _predict_interactive(self, models: list[Any], passage: Passage | None) -> FairseqHypotheses:
        if not passage:
            return []
        question, markers = passage.encode(self.vocabulary)
        batch = make_batch([question], self.vocabulary, self.uses_features)
        device = models[0].fingerprint.device
        inputs = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
        return self._rank_entities(models, inputs, [[passage.document.names[m] for m in markers]])[
            0
        ]

    def _rank_entities(
        self, models: list[Any], inputs: Any, names: list[list[str]]
    ) -> list[FairseqHypotheses]:
        """Several checkpoints are an ensemble, whose probabilities are averaged."""
        each = torch.stack(
            [normalize_over_entities(model(inputs).scores, inputs) for model in models]
        )
        scores = (each.logsumexp(0) - math.log(len(models))).tolist()
        return [
            [
                encode_hypothesis([self.target_dictionary.add_symbol(name)], score)
                for name, score in sorted(
                    zip(row_names, row, strict=False), key=lambda pair: -pair[1]
                )
            ]
            for row_names, row in zip(names, scores, strict=True)
        ]

    def parse_interactive_line(self, line: str) -> tuple[Passage, list[int]]:
        document, tab, query = line.rpartition("\t")
        if not tab:
            raise HeadwordError("put a tab between the document and the query")
        passage = Passage.from_document(Document(document, self.vocabulary.ranks), query)
        symbols = map(self.vocabulary.symbol, passage.query)
        return passage, [*map(self.source_dictionary.index, symbols), END]

    def build_dataset_for_inference(
        self, src_tokens: list[Tensor], src_lengths: list[int], **options: Any
    ) -> InteractiveDataset:
        return InteractiveDataset(
            src_tokens, np.array(src_lengths), np.zeros(len(src_tokens), np.int64)
        )
