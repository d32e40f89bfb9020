"""Encode definitions, and cache a glossary's vectors on disk."""

import logging
import zipfile
from collections.abc import Callable, Sequence
from hashlib import blake2b
from itertools import batched
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from headword.core.arrays import Floats
from headword.core.errors import HeadwordError
from headword.io.atomic import replace_file

logger = logging.getLogger(__name__)

_BATCH_SIZE, _MIN_CACHED_COUNT = 512, 50
_DIGEST_BYTES = 16

TextEncoder = Callable[[Sequence[str]], Floats]


def encode_in_batches(texts: Sequence[str], encode_texts: TextEncoder) -> Floats:
    """Texts of similar length share the most encoder calls."""
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
    parts = map(encode_texts, batched((texts[row] for row in order), _BATCH_SIZE))
    vectors: Floats = np.vstack(list(parts))[np.argsort(order)]
    return vectors


def load_vectors(
    texts: Sequence[str], encode_texts: TextEncoder, source: Path | None, model_directory: Path
) -> Floats:
    """Only the texts that `source` lacked at its last load are encoded."""
    if source is None or len(texts) < _MIN_CACHED_COUNT:
        return encode_in_batches(texts, encode_texts)
    name = _compute_digest(f"{source.resolve()}\0{model_directory.resolve()}").hex()
    path = user_cache_path("headword") / f"glossary-{name}.npz"
    # One encoded text identifies the model, so a model that is replaced invalidates the cache.
    probe = encode_texts(["a word"])
    stored = _read_cache(path, probe)
    digests = list(map(_compute_digest, texts))
    if new := {d: text for d, text in zip(digests, texts, strict=True) if d not in stored}:
        vectors = encode_in_batches(list(new.values()), encode_texts)
        stored.update(zip(new, vectors.astype(np.float16).astype(np.float32), strict=True))
    table = np.stack([stored[digest] for digest in digests])
    if new:
        _write_cache(path, b"".join(digests), table, probe)
    return table


def _compute_digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=_DIGEST_BYTES).digest()


def _read_cache(path: Path, probe: Floats) -> dict[bytes, Floats]:
    try:
        with np.load(path) as cache:
            if np.allclose(cache["probe"], probe, atol=1e-4):
                digests = map(bytes, cache["digests"].reshape(-1, _DIGEST_BYTES))
                return dict(zip(digests, cache["vectors"].astype(np.float32), strict=True))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        pass  # an absent or damaged cache is rebuilt
    return {}


def _write_cache(path: Path, digests: bytes, vectors: Floats, probe: Floats) -> None:
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replace_file(path) as partial:
            packed = np.frombuffer(digests, np.uint8)
            np.savez(partial, digests=packed, vectors=vectors.astype(np.float16), probe=probe)
    except (HeadwordError, OSError) as error:
        logger.info(f"The glossary's vectors are not cached: {error}")
