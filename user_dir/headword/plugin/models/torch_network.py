"""The `Network` protocol for a torch model."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from headword.core.arrays import Floats, Integers
from headword.decoding.network import pad_tokens


class TorchNetwork:
    def __init__(self, model: Any) -> None:
        self.model = model

    def encode(self, clues: Sequence[Sequence[int]], answer_lengths: Sequence[int]) -> "TorchClues":
        tokens = torch.from_numpy(pad_tokens(clues)).to(self.model.fingerprint.device)
        return TorchClues(self.model, tokens, tokens.new_tensor(answer_lengths))

    def score_answers(self, vectors: Floats, length: int) -> Floats:
        table = self.model.head.get_vectors(length)
        return _to_numpy(torch.from_numpy(vectors).to(table) @ table.detach().T)


class TorchClues:
    @torch.no_grad()
    def __init__(self, model: Any, tokens: Tensor, answer_lengths: Tensor) -> None:
        self._model, self._device = model, tokens.device
        self._encoding = model.encoder(tokens, None, answer_lengths)
        if hasattr(model, "decoder"):
            self._memory, self._first_state = model.decoder.project_encoder_output(self._encoding)

    @property
    def vectors(self) -> Floats:
        return _to_numpy(self._model.head(self._encoding.summary))

    @torch.inference_mode()
    def step(
        self,
        state: object,
        clues: Integers,
        parents: Integers,
        symbols: Integers,
        remaining: Integers,
    ) -> tuple[Floats, object]:
        inputs = (
            torch.from_numpy(a).to(self._device) for a in (clues, parents, symbols, remaining)
        )
        state = self._first_state if state is None else state
        probabilities, state = self._model.decoder.step(self._memory, state, *inputs)
        return _to_numpy(probabilities), state


def _to_numpy(tensor: Tensor) -> Floats:
    return tensor.detach().float().cpu().numpy()
