"""The task `definition_modeling`: from a clue to its answer."""

import math
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from fairseq import checkpoint_utils
from fairseq.data import Dictionary, data_utils
from fairseq.dataclass import ChoiceEnum, FairseqDataclass
from fairseq.dataclass.configs import GenerationConfig
from fairseq.logging import metrics
from fairseq.tasks import register_task
from omegaconf import II
from torch import Tensor

from headword.core.errors import HeadwordError
from headword.core.lexicon import Lexicon
from headword.core.limits import MAX_ANSWER_LETTERS, MAX_CLUE_TOKENS
from headword.core.pattern import Pattern
from headword.core.query import Query, parse_query
from headword.core.text import extract_letters
from headword.data.prepared_directory import SOURCE_LANGUAGE, TARGET_LANGUAGE, PreparedDirectory
from headword.decoding.constrained_decoder import SEARCH_MODES, UNKNOWN_PENALTY
from headword.decoding.network import pad_tokens
from headword.evaluation.evaluator import evaluate_candidates
from headword.evaluation.metrics import CUTOFFS
from headword.io.pairs import Pair
from headword.io.word_lists import WordList, read_word_list
from headword.plugin.criterions.base import RowCriterion
from headword.plugin.datasets.clues import InteractiveDataset, PairDataset
from headword.plugin.datasets.dictionaries import AnswerDictionary, ReadableDictionary
from headword.plugin.models.base import define_option
from headword.plugin.models.finetuning import adopt_checkpoint
from headword.plugin.patches.errors import report_user_errors
from headword.plugin.patches.flags import format_flag
from headword.plugin.patches.meters import MedianMeter
from headword.plugin.tasks.base import HeadwordTask
from headword.plugin.tasks.generators import (
    AnswerGenerator,
    FairseqHypotheses,
    Generator,
    build_hypothesis,
    get_clue_tokens,
)
from headword.plugin.tasks.stock_generator import StockGenerator
from headword.ranking.listing import AnswerLister

SearchMode: Any = ChoiceEnum(SEARCH_MODES)
MATCHES_SOLVE_STATE = "withholds_slurs"  # set by `headword checkpoint`, to answer as `solve` does
_MAX_REPEATS = 16
_OPTION_CRITERIA = {"teacher": ("joint",), "length_shares": ("joint", "dual_encoder")}


@dataclass
class DefinitionConfig(FairseqDataclass):
    data: str = define_option("???", "a directory written by `headword prepare`")
    known_length: bool = define_option(False, "fairseq-generate: search at the reference's length")
    candidates: str = define_option("", "a word list that the answers must come from")
    stock_generator: bool = define_option(False, "use fairseq's own beam search")
    search_mode: SearchMode = define_option("both", "lexicon, open (any spelling), both, or exact")
    unknown_penalty: float = define_option(
        UNKNOWN_PENALTY, "nats that a spelling outside the lexicon loses"
    )
    valid_beam: int = define_option(
        100, "beam for validation ranks, where a miss counts as beam + 1"
    )
    valid_rank_rows: int = define_option(2000, "evenly spaced validation rows to rank; 0 for none")
    source_shares: str = define_option(
        "", "share of each training file to draw every epoch, as 1,0.5"
    )
    repeat_exponent: float = define_option(
        0.0, "draw a pair that occurs n times n ** this times as often"
    )
    length_shares: str = define_option(
        "", "for each training file, the share of rows told their length"
    )
    teacher: str = define_option("", "a gloss2head checkpoint of the same data, to distil")
    allow_slurs: bool = define_option(
        False, "for `headword checkpoint`'s model: do not withhold slurs"
    )
    finetune_from_model: str | None = II("checkpoint.finetune_from_model")
    cpu: bool = II("common.cpu")


@register_task("definition_modeling", dataclass=DefinitionConfig)
class DefinitionTask(HeadwordTask):
    name = "definition_modeling"

    def __init__(self, cfg: DefinitionConfig, prepared: PreparedDirectory) -> None:
        super().__init__(cfg, prepared)
        tokenizer = prepared.tokenizer
        self.clue_dictionary = ReadableDictionary(tokenizer.symbols, tokenizer.join)
        self.answer_dictionary = AnswerDictionary()
        self._pairs = cache(lambda split: list(prepared.read_pairs(split)))
        self._get_predictor = cache(lambda model, beam: model.build_predictor(self, beam))

    @classmethod
    def setup_task(cls, cfg: DefinitionConfig, **options: Any) -> Self:
        with report_user_errors():
            return cls(cfg, PreparedDirectory(Path(cfg.data)))

    def max_positions(self) -> tuple[int, int]:
        return MAX_CLUE_TOKENS + 1, MAX_ANSWER_LETTERS + 1

    @report_user_errors()
    def load_dataset(self, split: str, **options: Any) -> None:
        clues, answers = self.load_clue_tokens(split), self._load_tokens(split, TARGET_LANGUAGE)
        # A hand-typed fairseq-preprocess numbers the letters by frequency.
        on_disk = Dictionary.load(str(self.prepared.path / f"dict.{TARGET_LANGUAGE}.txt"))
        numbers = torch.tensor([self.target_dictionary.index(s) for s in on_disk.symbols])
        columns = self.prepared.read_columns(split)
        dataset = PairDataset(split, clues, answers, numbers, columns.answer_ids)
        self.configure_dataset(options, dataset, columns.sources)
        self.datasets[split] = dataset
        if not dataset.shuffled:
            return
        self._training_set = dataset
        dataset.mixes_lengths = getattr(self.criterion, "mixes_lengths", False)
        if self.cfg.length_shares:
            dataset.length_shares = self.parse_shares("length_shares")[columns.sources]
        if self.cfg.repeat_exponent:
            weights = columns.times_in_training.clip(max=_MAX_REPEATS) ** self.cfg.repeat_exponent
            dataset.row_weights = weights * (
                1 if dataset.row_weights is None else dataset.row_weights
            )

    def load_clue_tokens(self, split: str) -> Any:
        return self._load_tokens(split, SOURCE_LANGUAGE)

    def _load_tokens(self, split: str, language: str) -> Any:
        self.prepared.check_split(split)
        prefix = self.prepared.path / f"{split}.{SOURCE_LANGUAGE}-{TARGET_LANGUAGE}"
        return data_utils.load_indexed_dataset(f"{prefix}.{language}")

    def count_training_answers(self) -> Any:
        """[entry, training file]: how often an epoch is expected to draw each answer."""
        counts = self.prepared.counts
        if not self.cfg.source_shares or self.prepared.is_derived:  # whose columns are its base's
            return counts
        return counts * self.parse_shares("source_shares")[: counts.shape[1]]

    def compute_answer_frequencies(self) -> Any:
        """[entry]: the probability that a drawn training row has that answer."""
        dataset = self._training_set
        draws = np.bincount(
            dataset.answer_ids.clip(min=0), dataset.row_weights, len(self.prepared.lexicon)
        )
        return draws / draws.sum()

    @cached_property
    def answer_tokens(self) -> Tensor:
        """[entry, token]: each answer's own text, as a clue."""
        tokens = map(self.prepared.tokenizer.encode, self.prepared.lexicon.displays)
        return torch.from_numpy(pad_tokens(list(tokens)))

    @cached_property
    def teacher(self) -> Any:
        if not self.cfg.teacher:
            return None
        task = DefinitionTask(self.cfg, self.prepared)
        [model], _ = checkpoint_utils.load_model_ensemble([self.cfg.teacher], task=task)
        if "joint" not in model.get_criteria():
            raise HeadwordError(f"--teacher {self.cfg.teacher} is not a gloss2head checkpoint")
        uses_cuda = torch.cuda.is_available() and not self.cfg.cpu
        return model.eval().requires_grad_(False).to("cuda" if uses_cuda else "cpu")

    @property
    def is_finetuning(self) -> bool:
        return not self.from_checkpoint and bool(self.cfg.finetune_from_model)

    @property
    def loads_weights(self) -> bool:
        """A checkpoint will replace the weights of the model that is being built."""
        return self.from_checkpoint or self.is_finetuning

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        # As a decorator it would hide the signature, which fairseq reads.
        with report_user_errors():
            if not from_checkpoint and self.cfg.finetune_from_model:
                adopt_checkpoint(self.cfg.finetune_from_model, cfg, self)
        return super().build_model(cfg, from_checkpoint)

    @report_user_errors()
    def build_criterion(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        for name, criteria in _OPTION_CRITERIA.items():
            if getattr(self.cfg, name) and cfg._name not in criteria:
                raise HeadwordError(
                    f"{format_flag(name)} needs --criterion {' or '.join(criteria)}"
                )
        return super().build_criterion(cfg, from_checkpoint)

    @cached_property
    def candidates(self) -> Lexicon | None:
        return read_word_list(self.cfg.candidates).lexicon if self.cfg.candidates else None

    @report_user_errors()
    def refuse_search_mode(self) -> None:
        if str(self.cfg.search_mode) != "both" or self.cfg.unknown_penalty != UNKNOWN_PENALTY:
            raise HeadwordError(
                "--search-mode and --unknown-penalty are for the gloss2char architectures, "
                "without --stock-generator"
            )

    def begin_valid_epoch(self, epoch: int, model: Any) -> None:
        self._get_predictor.cache_clear()  # it may hold a stale copy of the weights
        if isinstance(self.criterion, RowCriterion):
            self.criterion.begin_validation(model)

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Any:
        loss, sample_size, log = super().valid_step(sample, model, criterion)
        if self.cfg.valid_rank_rows > 0:
            log["ranks"] = self._compute_ranks(sample, model)
        return loss, sample_size, log

    def _compute_ranks(self, sample: dict[str, Any], model: Any) -> list[float]:
        pairs = self._pairs(sample["split"])
        chosen = sample["id"] % math.ceil(len(pairs) / self.cfg.valid_rank_rows) == 0
        rows = [pairs[row] for row in sample["id"][chosen].tolist()]
        if not rows:
            return []
        depth = self.cfg.valid_beam
        tokens = get_clue_tokens(sample["net_input"]["src_tokens"][chosen])
        queries = [_build_plain_query(pair, known_length=True) for pair in rows]
        with report_user_errors():
            found = self._get_predictor(model, 1).predict(queries, tokens, depth)
        golds = (extract_letters(pair.answer) for pair in rows)
        evaluation = evaluate_candidates(golds, (answers.items() for answers in found))
        return [min(rank, depth + 1) for rank in evaluation.ranks.tolist()]

    def reduce_metrics(self, logging_outputs: list[dict[str, Any]], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        if ranks := [rank for log in logging_outputs for rank in log.get("ranks", ())]:
            metrics.log_custom(MedianMeter, "median_rank", ranks)
            for cutoff in (cutoff for cutoff in CUTOFFS if cutoff <= self.cfg.valid_beam):
                accuracy = sum(rank <= cutoff for rank in ranks) / len(ranks)
                metrics.log_scalar(f"accuracy_at_{cutoff}", accuracy, len(ranks), round=4)

    @report_user_errors()
    def build_generator(self, models: list[Any], args: Any, **options: Any) -> Any:
        args = Namespace(**vars(GenerationConfig()) | _get_fields(args))
        if self.cfg.stock_generator:
            if self.cfg.candidates or not all(hasattr(model, "decoder") for model in models):
                raise HeadwordError("--stock-generator needs a decoder, and takes no --candidates")
            self.refuse_search_mode()
            return StockGenerator(super().build_generator(models, args, **options), models, args)
        if len(models) > 1:
            raise HeadwordError("an ensemble of checkpoints needs --stock-generator")
        is_raw = MATCHES_SOLVE_STATE not in self.state.state_dict
        lister = AnswerLister(
            self._get_predictor(models[0], args.beam),
            self.prepared.tokenizer.encode,
            WordList(self.candidates, None, ()) if self.candidates else None,
            self.cfg.allow_slurs or is_raw,
            is_raw=is_raw,
        )
        return AnswerGenerator(lister, args, self.generate_output)

    def inference_step(
        self,
        generator: Generator,
        models: list[Any],
        sample: dict[str, Any],
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> list[FairseqHypotheses]:
        if constraints is None:
            pairs = self._pairs(sample["split"])
            queries = [self._build_row_query(pairs[row]) for row in sample["id"].tolist()]
            # fairseq-generate needs a first hypothesis, so an empty one is the placeholder.
            return [
                found or [build_hypothesis("", -math.inf)]
                for found in generator.generate(sample, queries)
            ]
        typed = [query for row in constraints.tolist() if (query := self.typed[row])]
        # Refused lines are batched apart from the rest.
        return generator.generate(sample, typed) if typed else [[] for _ in constraints]

    def _build_row_query(self, pair: Pair) -> Query:
        query = _build_plain_query(pair, self.cfg.known_length)
        if MATCHES_SOLVE_STATE in self.state.state_dict and not self.cfg.stock_generator:
            with suppress(HeadwordError):  # a row that `solve` refuses is still decoded
                return parse_query(pair.clue, str(query.pattern.length or ""))
        return query

    def parse_interactive_line(self, line: str) -> tuple[Query, list[int]]:
        clue, _, pattern = line.partition("\t")
        query = parse_query(clue, pattern)
        if self.cfg.stock_generator and query.pattern.names_letters:
            raise HeadwordError("--stock-generator takes a length, but no letters")
        return query, self.prepared.tokenizer.encode(query.clue)

    def build_dataset_for_inference(
        self, src_tokens: list[Tensor], src_lengths: list[int], **options: Any
    ) -> InteractiveDataset:
        lengths = [(query.pattern.length or 0) if query else -1 for query in self.typed]
        return InteractiveDataset(src_tokens, np.array(src_lengths), np.array(lengths))


def _get_fields(config: Any) -> dict[str, Any]:
    return dict(config) if isinstance(config, Mapping) else vars(config)


def _build_plain_query(pair: Pair, known_length: bool) -> Query:
    length = min(len(extract_letters(pair.answer)), MAX_ANSWER_LETTERS)
    return Query(pair.clue, Pattern(length=length if known_length and length else None))
