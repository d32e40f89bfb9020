"""Our encoder against the outputs of `transformers`, which fixtures/encoders/generate.py stores."""

from types import SimpleNamespace

import pytest
import torch
from fairseq.data import Dictionary
from safetensors.torch import load_file

from headword.plugin.modules.pretrained_encoder import PretrainedEncoder
from headword.plugin.modules.transformer_encoder import TransformerEncoder

from commands import ROOT


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "mpnet"])
def test_encoder_with_pretrained_weights_matches_transformers(family):
    directory = ROOT / "tests/fixtures/encoders" / family
    expected = load_file(directory / "expected.safetensors")
    dictionary = Dictionary()
    lines = [dictionary.encode_line(" ".join(text)).long() for text in expected]
    pretrained = PretrainedEncoder(str(directory), SimpleNamespace(path=directory))
    encoder = TransformerEncoder(dictionary, pretrained.shape, dropout=0)
    pretrained.load_into(encoder)
    tokens = torch.nn.utils.rnn.pad_sequence(lines, True, dictionary.pad())
    states, mask = encoder.read_with_lengths(tokens, torch.zeros(len(lines), dtype=torch.long))
    for row, expected_states in enumerate(expected.values()):
        torch.testing.assert_close(states[row, mask[row]], expected_states)
