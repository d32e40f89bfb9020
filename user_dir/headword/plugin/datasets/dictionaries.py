"""fairseq dictionaries that print detokenized text."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary

from headword.core.alphabet import END, PAD, START, SYMBOLS, UNKNOWN, decode_answer, encode_answer

_TOKEN_IDS = {symbol: token_id for token_id, symbol in enumerate(SYMBOLS)}
_CHARACTER_OFFSET = 2**24  # above any token id


class ReadableDictionary(Dictionary):
    def __init__(self, symbols: Iterable[str], join: Callable[[Sequence[str]], str]) -> None:
        super().__init__(add_special_symbols=True)
        for symbol in symbols:
            self.add_symbol(symbol)
        self._join = join

    def string(self, tensor: torch.Tensor, *args: Any, **options: Any) -> str:
        return self._join([self.symbols[n] for n in tensor.tolist() if n not in (START, PAD, END)])


class BinarizingDictionary(Dictionary):
    """fairseq fills a line's tensor one element at a time, which is most of its binarizing time."""

    def encode_line(
        self, line: str, add_if_not_exist: bool = True, consumer: Any = None, **options: Any
    ) -> Any:
        numbers = [self.indices.get(symbol, UNKNOWN) for symbol in line.split()]
        if add_if_not_exist or UNKNOWN in numbers:
            return super().encode_line(
                line, add_if_not_exist=add_if_not_exist, consumer=consumer, **options
            )
        return torch.from_numpy(np.array([*numbers, END], np.int32))


class AnswerDictionary(ReadableDictionary):
    def __init__(self) -> None:
        super().__init__(SYMBOLS, lambda symbols: decode_answer("".join(symbols)))

    def string(self, tensor: torch.Tensor, *args: Any, **options: Any) -> str:
        if tensor[0] < _CHARACTER_OFFSET:
            return super().string(tensor)
        return "".join(chr(token_id - _CHARACTER_OFFSET) for token_id in tensor[:-1].tolist())


def encode_display(display: str) -> list[int]:
    """The alphabet has no capital, hyphen or apostrophe, so such a form is sent as characters."""
    symbols = encode_answer(display).split()
    if (
        all(symbol in _TOKEN_IDS for symbol in symbols)
        and decode_answer("".join(symbols)) == display
    ):
        return [_TOKEN_IDS[symbol] for symbol in symbols]
    return [_CHARACTER_OFFSET + ord(character) for character in display]
