"""The architecture `gloss2head`: one encoder under a retrieval head and a character decoder."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from fairseq.dataclass import ChoiceEnum
from fairseq.models import register_model

from headword.core.errors import HeadwordError
from headword.decoding.network import UNKNOWN_LENGTH, compute_answer_prior
from headword.io.model_directory import compress_counts
from headword.plugin.models.answer_vectors import encode_lexicon, encode_texts
from headword.plugin.models.base import check_divides, define_option
from headword.plugin.models.gloss2char import (
    SpellingModel,
    TransformerConfig,
    build_encoder_shape,
    build_transformer_decoder,
)
from headword.plugin.modules.decoders import LetterDecoder, LstmDecoder
from headword.plugin.modules.pretrained_encoder import PretrainedEncoder
from headword.plugin.modules.retrieval_head import RetrievalHead
from headword.plugin.modules.transformer_encoder import TransformerEncoder, TransformerShape
from headword.ranking.assembly import PredictorBuilder
from headword.ranking.pipeline import RankingPipeline

DecoderType: Any = ChoiceEnum(["lstm", "transformer"])
_REGRESSION_ROWS = 20_000


@dataclass
class Gloss2HeadConfig(TransformerConfig):
    pretrained_encoder: str = define_option(
        "",
        "name or path of a BERT-family checkpoint, or auto for the tokenizer's; sets the sizes",
    )
    frozen_layers: int = define_option(
        0, "lowest pretrained layers to keep fixed, as the embeddings are; -1 trains those too"
    )
    definition_files: str = define_option(
        "", "training files, as 4,5, that define rare answers at first"
    )
    answer_dim: int = define_option(256, "width of an answer's vector, at most the encoder's")
    head_hidden_dim: int = define_option(0, "width of a residual block in the head; 0 for none")
    freeze_answers: bool = define_option(False, "keep the answers' vectors fixed")
    length_token: bool = define_option(False, "tell the encoder the answer's length")
    decoder_type: DecoderType = define_option("lstm", "lstm or transformer")
    decoder_embed_dim: int = define_option(384, "width of the decoder")


@register_model("gloss2head", dataclass=Gloss2HeadConfig)
class Gloss2Head(SpellingModel):
    head: RetrievalHead
    length_dropout: float

    @classmethod
    def get_criteria(cls) -> tuple[str, ...]:
        return ("joint", "dual_encoder")

    @classmethod
    def build_modules(cls, cfg: Gloss2HeadConfig, task: Any) -> Self:
        prepared, pretrained = task.prepared, None
        if task.loads_weights:  # so that a checkpoint opens offline
            shape = TransformerShape(*task.state.encoder_shape)
        elif name := _get_pretrained_name(cfg, prepared):
            pretrained = PretrainedEncoder(name, prepared)
            shape = pretrained.shape
        else:
            shape = build_encoder_shape(cfg)
        task.state.merge_state_dict({"encoder_shape": list(shape)})

        encoder = TransformerEncoder(task.source_dictionary, shape, cfg.dropout, cfg.length_token)
        model = cls(encoder, _build_decoder(cfg, task, shape.width))
        model.length_dropout = cfg.length_dropout
        answer_dim, prior = min(cfg.answer_dim, shape.width), compute_answer_prior(prepared.counts)
        model.head = RetrievalHead(
            shape.width, answer_dim, prepared.lexicon, prior, cfg.head_hidden_dim
        )
        if pretrained:
            pretrained.load_into(encoder)
            for parameter in model.decoder.parameters():
                parameter.starts_random = True
        if not task.loads_weights and task.teacher:
            _initialize_from_teacher(model, task)
        elif pretrained:
            model.head.initialize_from(
                encode_lexicon(encoder, prepared, _parse_definition_files(cfg, prepared))
            )
        if (pretrained or task.is_finetuning) and cfg.frozen_layers >= 0:
            frozen = [encoder.embedding, encoder.positions, encoder.norm]
            for module in (*frozen, *encoder.layers[: cfg.frozen_layers]):
                module.requires_grad_(False)
        model.head.answers.requires_grad_(not cfg.freeze_answers)
        return model

    def assemble_predictor(self, task: Any, builder: PredictorBuilder) -> RankingPipeline:
        task.refuse_search_mode()
        prepared, rerankers = task.prepared, task.state.state_dict.get("mixers", {})
        counts = compress_counts(prepared.counts)
        return builder.build_pipeline(counts, prepared.load_index(), rerankers)


def _get_pretrained_name(cfg: Gloss2HeadConfig, prepared: Any) -> str:
    if cfg.pretrained_encoder != "auto":
        return cfg.pretrained_encoder
    is_pretrained = prepared.manifest["tokenizer"] == "pretrained"
    return str(prepared.manifest["tokenizer_name"]) if is_pretrained else ""


def _build_decoder(cfg: Gloss2HeadConfig, task: Any, encoder_dim: int) -> LetterDecoder:
    """The criterion hides the length, from the encoder and the decoder alike."""
    if str(cfg.decoder_type) == "transformer":
        return build_transformer_decoder(cfg, task, encoder_dim, length_dropout=0)
    for name in ("decoder_layers", "decoder_attention_heads", "decoder_ffn_embed_dim"):
        if getattr(cfg, name) != getattr(Gloss2HeadConfig, name):
            raise HeadwordError(f"--{name.replace('_', '-')} needs --decoder-type transformer")
    check_divides(cfg.decoder_embed_dim, 8, "--decoder-embed-dim")
    return LstmDecoder(task.target_dictionary, encoder_dim, cfg.decoder_embed_dim, cfg.dropout, 0)


@torch.no_grad()
def _initialize_from_teacher(model: Gloss2Head, task: Any) -> None:
    """Copy the answer vectors, and fit the projection to the teacher's by ridge regression."""
    teacher, clues = task.teacher, task.load_clue_tokens("train")
    if teacher.head.project.out_features != model.head.project.out_features:
        raise HeadwordError(
            f"--answer-dim must be the teacher's, {teacher.head.project.out_features}"
        )
    model.head.answers.load_state_dict(teacher.head.answers.state_dict())
    rows = range(0, len(clues), -(-len(clues) // _REGRESSION_ROWS))
    tokens = [clues[row].tolist() for row in rows]
    inputs = encode_texts(model.encoder, tokens, UNKNOWN_LENGTH).double()
    summaries = encode_texts(teacher.encoder, tokens, UNKNOWN_LENGTH)
    targets = teacher.head(summaries.to(teacher.fingerprint)).cpu().double()
    gram = inputs.T @ inputs
    gram += 0.05 * gram.diagonal().mean() * torch.eye(len(gram))
    weight = torch.linalg.solve(gram, inputs.T @ targets).T
    model.head.project.weight.copy_(weight / weight.norm() * len(weight) ** 0.5)


def _parse_definition_files(cfg: Gloss2HeadConfig, prepared: Any) -> list[int]:
    valid = [str(number + 1) for number in range(len(prepared.manifest["sources"]))]
    numbers = cfg.definition_files.replace(",", " ").split()
    if not set(numbers) <= set(valid):
        raise HeadwordError(f"--definition-files takes numbers from 1 to {len(valid)}")
    return [valid.index(number) for number in numbers]
