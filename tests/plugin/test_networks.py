import re

import numpy as np
import pytest
import torch
from fairseq import checkpoint_utils

import headword.plugin  # noqa: F401
from headword.core.alphabet import AFTER_BREAK, JOINED, LETTERS
from headword.core.query import parse_query
from headword.decoding.constrained_decoder import ConstrainedDecoder
from headword.plugin.models.torch_network import TorchNetwork

from commands import SIZES

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.fixture(
    scope="module", params=[(arch, device) for arch in SIZES for device in DEVICES], ids=str
)
def loaded(trained, request):
    arch, device = request.param
    [model], _, task = checkpoint_utils.load_model_ensemble_and_task([str(trained(arch))])
    return model.eval().to(device), task.prepared


def test_stepping_with_shared_prefixes_equals_teacher_forcing(loaded):
    model, prepared = loaded
    clue = prepared.tokenizer.encode("a striped animal")
    decoder = ConstrainedDecoder(TorchNetwork(model), prepared.lexicon, "exact")
    [found] = decoder.predict([parse_query("x", "5")], [clue], 100)
    assert len(found) == 13

    device = model.fingerprint.device
    codes = torch.tensor([[LETTERS.index(letter) for letter in word] for word, _ in found.items()])
    previous = torch.cat([torch.full((len(codes), 1), clue[-1]), codes[:, :-1] + JOINED.start], 1)
    inputs = torch.tensor([clue] * len(codes)), previous, torch.full((len(codes),), 5)
    tokens, previous, lengths = (tensor.to(device) for tensor in inputs)
    probabilities = model(tokens, None, previous, lengths)[0].softmax(2).detach().cpu()
    letters = (probabilities[..., JOINED] + probabilities[..., AFTER_BREAK]).gather(
        2, codes[..., None]
    )
    np.testing.assert_allclose(found.scores, letters.log().sum((1, 2)), rtol=1e-3, atol=1e-3)


def test_hypotheses_are_invariant_to_padding(loaded):
    model, prepared = loaded
    short, long = map(prepared.tokenizer.encode, ("garlic unit", "a big cat with a mane " * 9))
    decoder, query = (
        ConstrainedDecoder(TorchNetwork(model), prepared.lexicon, beam=5),
        parse_query("x"),
    )
    [alone], (_, padded) = (
        decoder.predict([query] * len(c), c, 5) for c in ([short], [long, short])
    )
    assert dict(padded.items()) == pytest.approx(dict(alone.items()), abs=1e-3)


def test_muon_applies_to_the_hidden_matrices_of_every_architecture(loaded):
    model, _ = loaded
    marked = {name for name, p in model.named_parameters() if vars(p).get("is_hidden_matrix")}
    assert {name.split(".")[0] for name in marked} == {"encoder", "decoder"}
    assert not any(re.search(r"bias|embedding|norm|\.out\.", name) for name in marked)
