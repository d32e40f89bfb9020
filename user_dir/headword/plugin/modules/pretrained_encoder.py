"""Initialize our Transformer encoder from a BERT, DistilBERT, RoBERTa or MPNet checkpoint."""

import json
import re

import torch
from safetensors.torch import load_file
from torch import Tensor

from headword.core.alphabet import END, PAD, SPECIAL_SYMBOLS, START, UNKNOWN
from headword.core.errors import HeadwordError
from headword.core.tokenizers import PRETRAINED_FILE
from headword.data.prepared_directory import PreparedDirectory
from headword.io.hub import fetch_pretrained_file, read_pretrained_vocabulary
from headword.plugin.modules.transformer_encoder import TransformerEncoder, TransformerShape

_FAMILIES = ("bert", "distilbert", "roberta", "mpnet")
_BERT_SPECIALS = {START: "[CLS]", PAD: "[PAD]", END: "[SEP]", UNKNOWN: "[UNK]"}
_BERT_NAMES = {  # the names of DistilBERT, MPNet and the first BERT releases
    r"^(bert|distilbert|roberta|mpnet)\.": "",
    r"\.attn\.q\.": ".self.query.",
    r"\.attn\.k\.": ".self.key.",
    r"\.attn\.v\.": ".self.value.",
    r"\.attn\.o\.": ".output.dense.",
    r"\.attention\.LayerNorm\.": ".attention.output.LayerNorm.",
    r"^transformer\.": "encoder.",
    r"\.q_lin\.": ".self.query.",
    r"\.k_lin\.": ".self.key.",
    r"\.v_lin\.": ".self.value.",
    r"\.out_lin\.": ".output.dense.",
    r"\.sa_layer_norm\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
}
_LAYER_PARTS = {
    "query_key_value": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_out": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "final_norm": ["output.LayerNorm"],
}


class PretrainedEncoder:
    def __init__(self, name: str, prepared: PreparedDirectory) -> None:
        self.name = name
        self.config = json.loads(fetch_pretrained_file(name, "config.json").read_bytes())
        activation = self.config.get("hidden_act", self.config.get("activation"))
        if self.config.get("model_type") not in _FAMILIES or activation != "gelu":
            raise HeadwordError(f"{name} is not one of {', '.join(_FAMILIES)}, with GELU")
        self.vocabulary = read_pretrained_vocabulary(fetch_pretrained_file(name, PRETRAINED_FILE))
        # MPNet has BERT's pieces and a few more, so one directory serves both.
        ours = prepared.path / PRETRAINED_FILE
        if (
            not ours.exists()
            or not read_pretrained_vocabulary(ours).keys() <= self.vocabulary.keys()
        ):
            raise HeadwordError(
                f"{prepared.path} has another tokenizer than the encoder: "
                f"run `headword prepare --tokenizer {name}`"
            )

    @property
    def shape(self) -> TransformerShape:
        config = self.config
        if config["model_type"] == "distilbert":
            sizes = ("dim", "n_layers", "n_heads", "hidden_dim")
        else:
            sizes = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")
        width, layers, heads, hidden = (config[size] for size in sizes)
        epsilon, is_mpnet = config.get("layer_norm_eps", 1e-12), config["model_type"] == "mpnet"
        return TransformerShape(width, layers, heads, hidden, epsilon, is_mpnet)

    def load_into(self, encoder: TransformerEncoder) -> None:
        weights: dict[str, Tensor] = {}
        for name, tensor in load_file(
            fetch_pretrained_file(self.name, "model.safetensors")
        ).items():
            for old, new in _BERT_NAMES.items():
                name = re.sub(old, new, name)
            weights[name] = tensor

        symbols = list(encoder.dictionary.symbols)
        for number, symbol in _BERT_SPECIALS.items():
            if SPECIAL_SYMBOLS[number] not in self.vocabulary:
                symbols[number] = symbol
        rows = [self.vocabulary[symbol] for symbol in symbols]
        skipped = 2 if self.config["model_type"] in ("roberta", "mpnet") else 0
        positions = encoder.positions.weight.detach().clone()
        known = weights["embeddings.position_embeddings.weight"][skipped:][: len(positions)]
        segment = weights.get("embeddings.token_type_embeddings.weight", torch.zeros(1))[0]
        positions[: len(known)] = known + segment

        state = {
            "embedding.weight": weights["embeddings.word_embeddings.weight"][rows],
            "positions.weight": positions,
        }
        for kind in ("weight", "bias"):
            state[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
            for layer in range(len(encoder.layers)):
                for ours, theirs in _LAYER_PARTS.items():
                    parts = [weights[f"encoder.layer.{layer}.{name}.{kind}"] for name in theirs]
                    state[f"layers.{layer}.{ours}.{kind}"] = torch.cat(parts)
        if encoder.relative_bias:
            state["relative_bias.weight"] = weights["encoder.relative_attention_bias.weight"]
        encoder.load_state_dict(encoder.state_dict() | state)
