"""Convert what format 1 stored to the current format, at load time."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from headword.core.alphabet import LETTERS
from headword.core.arrays import Floats
from headword.core.lexicon import Lexicon

_LSTM_PARAMETER = re.compile(r"encoder\.lstm\.(\w+)_l(\d+)(_reverse)?")
_MAX_AVERAGED_CHECKPOINTS = 32


def migrate_parameter_names(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """`gloss2char_lstm` had one bidirectional module, and now has one for each direction."""

    def rename_parameter(match: re.Match[str]) -> str:
        return f"encoder.layers.{match[2]}.{int(bool(match[3]))}.{match[1]}_l0"

    return {_LSTM_PARAMETER.sub(rename_parameter, k): value for k, value in parameters.items()}


def generate_stored_fingerprints(fingerprint: Floats) -> Iterator[Floats]:
    """Each value that a checkpoint may hold for `fingerprint`, before rounding down.

    Format 1 stored bytes, which overflow when the checkpoints to average are summed.
    """
    for count in range(1, _MAX_AVERAGED_CHECKPOINTS + 1):
        yield (count * fingerprint % 256 / count).astype(np.float32)


def migrate_reranker(weights: Mapping[str, Any]) -> dict[str, Any]:
    """A reranker fitted without the feature `is_sure` expects decoder scores for every clue."""
    threshold = {} if "is_sure" in weights["names"] else {"decoding_threshold": math.inf}
    return {**weights, **threshold}


def infer_common_words(lexicon: Lexicon) -> Lexicon:
    """Format 1 stored none: an enumeration may split an answer into any entries or letters."""
    single_letters = "".join(f"{letter}\n" for letter in LETTERS).encode()
    return Lexicon(single_letters + lexicon.lines[2 * lexicon.get_length_range(1).stop :])
