"""The architectures `gloss2char_*`: an encoder and a character decoder.

Each config is a flat dataclass. One derived from fairseq's nested TransformerConfig crashes hydra.
"""

from dataclasses import dataclass
from typing import Any, Self

from fairseq.dataclass import FairseqDataclass
from fairseq.models import FairseqEncoderDecoderModel, register_model
from torch import Tensor

from headword.core.errors import HeadwordError
from headword.decoding.constrained_decoder import UNKNOWN_PENALTY
from headword.decoding.hypotheses import Predictor
from headword.plugin.models.base import (
    check_divides,
    define_option,
)
from headword.plugin.models.definition_base import DefinitionModel
from headword.plugin.modules.decoders import LetterDecoder, LstmDecoder, TransformerDecoder
from headword.plugin.modules.prefix_table import PrefixTableDecoder
from headword.plugin.modules.recurrent_encoders import LstmEncoder
from headword.plugin.modules.transformer_encoder import TransformerEncoder, TransformerShape
from headword.ranking.assembly import PredictorBuilder


@dataclass
class SpellingConfig(FairseqDataclass):
    encoder_embed_dim: int = define_option(256, "width of the encoder")
    dropout: float = define_option(0.1, "dropout probability")
    length_dropout: float = define_option(
        0.2, "share of training rows whose length the decoder is not told"
    )


class SpellingModel(DefinitionModel, FairseqEncoderDecoderModel):
    decoder: LetterDecoder

    @classmethod
    def get_criteria(cls) -> tuple[str, ...]:
        return ("label_smoothed_cross_entropy", "cross_entropy")

    def assemble_predictor(self, task: Any, builder: PredictorBuilder) -> Predictor:
        mode, penalty = str(task.cfg.search_mode), task.cfg.unknown_penalty
        if task.candidates and mode == "open":
            raise HeadwordError("--search-mode open and --candidates exclude each other")
        if (task.candidates or mode != "both") and penalty != UNKNOWN_PENALTY:
            raise HeadwordError("--unknown-penalty needs --search-mode both, without --candidates")
        return builder.build_decoder(mode, penalty)

    def forward(
        self,
        src_tokens: Tensor,
        src_lengths: Tensor,
        prev_output_tokens: Tensor,
        answer_lengths: Tensor,
    ) -> Any:
        encoding = self.encoder(src_tokens, src_lengths, answer_lengths)
        return self.decoder(prev_output_tokens, encoding)


@dataclass
class PrefixTableConfig(FairseqDataclass):
    prefix_slots: int = define_option(0, "rows of a hashed table of prefixes' vectors; 0 for none")
    prefix_dim: int = define_option(128, "width of those vectors")


def _add_prefix_table(decoder: LetterDecoder, cfg: Any, task: Any) -> LetterDecoder:
    if cfg.prefix_slots < 0 or cfg.prefix_dim < 1:
        raise HeadwordError("--prefix-slots must be at least 0, and --prefix-dim at least 1")
    if cfg.prefix_slots:
        return PrefixTableDecoder(
            decoder, len(task.source_dictionary), cfg.prefix_slots, cfg.prefix_dim
        )
    if cfg.prefix_dim != PrefixTableConfig.prefix_dim:
        raise HeadwordError("--prefix-dim needs --prefix-slots")
    return decoder


@dataclass
class LstmConfig(SpellingConfig, PrefixTableConfig):
    encoder_layers: int = define_option(1, "layers of the bidirectional LSTM")
    decoder_embed_dim: int = define_option(512, "width of the decoder's LSTM")


@register_model("gloss2char_lstm", dataclass=LstmConfig)
class Gloss2CharLstm(SpellingModel):
    @classmethod
    def build_modules(cls, cfg: LstmConfig, task: Any) -> Self:
        width = cfg.encoder_embed_dim
        check_divides(width, 2, "--encoder-embed-dim")
        check_divides(cfg.decoder_embed_dim, 8, "--decoder-embed-dim")
        encoder = LstmEncoder(task.source_dictionary, width, cfg.encoder_layers, cfg.dropout)
        decoder = LstmDecoder(
            task.target_dictionary, width, cfg.decoder_embed_dim, cfg.dropout, cfg.length_dropout
        )
        return cls(encoder, _add_prefix_table(decoder, cfg, task))


@dataclass
class TransformerEncoderConfig(SpellingConfig):
    encoder_layers: int = define_option(2, "layers of the encoder")
    encoder_attention_heads: int = define_option(4, "attention heads of the encoder")
    encoder_ffn_embed_dim: int = define_option(512, "width of the encoder's feed-forward blocks")


def build_encoder_shape(cfg: TransformerEncoderConfig) -> TransformerShape:
    check_divides(cfg.encoder_embed_dim, cfg.encoder_attention_heads, "--encoder-embed-dim")
    return TransformerShape(
        cfg.encoder_embed_dim,
        cfg.encoder_layers,
        cfg.encoder_attention_heads,
        cfg.encoder_ffn_embed_dim,
    )


@dataclass
class TransformerConfig(TransformerEncoderConfig):
    decoder_embed_dim: int = define_option(256, "width of the decoder")
    decoder_layers: int = define_option(2, "layers of the decoder")
    decoder_attention_heads: int = define_option(4, "attention heads of the decoder")
    decoder_ffn_embed_dim: int = define_option(512, "width of the decoder's feed-forward blocks")


@dataclass
class TransformerSpellingConfig(TransformerConfig, PrefixTableConfig):
    pass


@register_model("gloss2char_transformer", dataclass=TransformerSpellingConfig)
class Gloss2CharTransformer(SpellingModel):
    @classmethod
    def build_modules(cls, cfg: TransformerSpellingConfig, task: Any) -> Self:
        encoder = TransformerEncoder(task.source_dictionary, build_encoder_shape(cfg), cfg.dropout)
        decoder = build_transformer_decoder(cfg, task, cfg.encoder_embed_dim, cfg.length_dropout)
        return cls(encoder, _add_prefix_table(decoder, cfg, task))


def build_transformer_decoder(
    cfg: TransformerConfig, task: Any, encoder_dim: int, length_dropout: float
) -> TransformerDecoder:
    check_divides(cfg.decoder_embed_dim, cfg.decoder_attention_heads, "--decoder-embed-dim")
    return TransformerDecoder(
        task.target_dictionary,
        encoder_dim,
        cfg.decoder_embed_dim,
        cfg.decoder_layers,
        cfg.decoder_attention_heads,
        cfg.decoder_ffn_embed_dim,
        cfg.dropout,
        length_dropout,
    )
