"""How answers are written as decoder symbols.

A word break is a mark on the letter after it (`i c e ▁c r e a m`), and a decoder's input ignores
the mark. So one step is always one grid letter, and the probability of an answer's letters is
exact: it is summed over every way to break them into words.
"""

import numpy as np

LETTERS = "0123456789abcdefghijklmnopqrstuvwxyz"  # in byte order, as lexicons are sorted
BREAK_MARK = "▁"

SPECIAL_SYMBOLS = ("<s>", "<pad>", "</s>", "<unk>")  # fairseq's, in its order
START, PAD, END, UNKNOWN = range(len(SPECIAL_SYMBOLS))
SYMBOLS = (*SPECIAL_SYMBOLS, *LETTERS, *(BREAK_MARK + letter for letter in LETTERS))
JOINED = slice(len(SPECIAL_SYMBOLS), len(SPECIAL_SYMBOLS) + len(LETTERS))
AFTER_BREAK = slice(JOINED.stop, len(SYMBOLS))

BYTE_OF_CODE = np.frombuffer(LETTERS.encode(), np.uint8)
CODE_OF_BYTE = np.zeros(256, np.uint8)
CODE_OF_BYTE[BYTE_OF_CODE] = np.arange(len(LETTERS))

_SPACED = str.maketrans(
    {letter: letter + " " for letter in LETTERS} | {" ": BREAK_MARK, "-": BREAK_MARK, "'": ""}
)


def encode_answer(display: str) -> str:
    """`ice cream` becomes `i c e ▁c r e a m`."""
    return display.translate(_SPACED).rstrip()


def decode_answer(symbols: str) -> str:
    return symbols.replace(" ", "").replace(BREAK_MARK, " ")
