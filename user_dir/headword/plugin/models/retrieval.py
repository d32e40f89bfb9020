"""The architectures `retrieval_*`, after Hill et al. (2016)."""

from dataclasses import dataclass
from typing import Any

from fairseq.models import register_model
from torch import nn

from headword.plugin.encoders import ClueEncoder
from headword.plugin.models.base import check_divides, define_option
from headword.plugin.modules.recurrent_encoders import BagEncoder, RecurrentEncoder
from headword.plugin.modules.transformer_encoder import TransformerEncoder, TransformerShape
from headword.plugin.retrievers import RetrievalConfig, RetrievalModel


@register_model("retrieval_bow", dataclass=RetrievalConfig)
class RetrievalBow(RetrievalModel):
    @classmethod
    def build_encoder(cls, cfg: RetrievalConfig, dictionary: Any, embed_dim: int) -> ClueEncoder:
        return BagEncoder(dictionary, embed_dim, cfg.dropout)


@dataclass
class RecurrentConfig(RetrievalConfig):
    encoder_hidden_dim: int = define_option(512, "units of the LSTM, in each direction")


@register_model("retrieval_lstm", dataclass=RecurrentConfig)
class RetrievalLstm(RetrievalModel):
    directions, takes_mean = 1, False

    @classmethod
    def build_encoder(cls, cfg: RecurrentConfig, dictionary: Any, embed_dim: int) -> ClueEncoder:
        layers = [
            nn.LSTM(embed_dim, cfg.encoder_hidden_dim, batch_first=True)
            for _ in range(cls.directions)
        ]
        return RecurrentEncoder(dictionary, layers, cls.takes_mean, cfg.dropout)


@register_model("retrieval_lstm_mean", dataclass=RecurrentConfig)
class RetrievalLstmMean(RetrievalLstm):
    takes_mean = True


@register_model("retrieval_bilstm", dataclass=RecurrentConfig)
class RetrievalBilstm(RetrievalLstm):
    directions = 2


@dataclass
class RetrievalTransformerConfig(RetrievalConfig):
    encoder_layers: int = define_option(2, "layers of the encoder")
    encoder_attention_heads: int = define_option(2, "attention heads of the encoder")
    encoder_ffn_embed_dim: int = define_option(512, "width of the encoder's feed-forward blocks")


@register_model("retrieval_transformer", dataclass=RetrievalTransformerConfig)
class RetrievalTransformer(RetrievalModel):
    @classmethod
    def build_encoder(
        cls, cfg: RetrievalTransformerConfig, dictionary: Any, embed_dim: int
    ) -> ClueEncoder:
        heads = cfg.encoder_attention_heads
        check_divides(embed_dim, heads, "the width of a gloss word's vector")
        shape = TransformerShape(embed_dim, cfg.encoder_layers, heads, cfg.encoder_ffn_embed_dim)
        return TransformerEncoder(dictionary, shape, cfg.dropout)
