"""Files of a pretrained encoder, from a directory or by its name on huggingface.co."""

import json
from pathlib import Path

from headword.core.errors import HeadwordError


def fetch_pretrained_file(name: str, file: str) -> Path:
    if Path(name).is_dir():
        if not (path := Path(name) / file).is_file():
            raise HeadwordError(f"{name} has no {file}")
        return path
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file))
    except Exception as error:  # the hub's errors, and its HTTP client's, share no other base
        reason = str(error).strip().partition("\n")[0]
        raise HeadwordError(f"cannot get {file} of {name!r}: {reason}") from None


def read_pretrained_vocabulary(tokenizer_file: Path) -> dict[str, int]:
    vocabulary = json.loads(tokenizer_file.read_bytes())["model"]["vocab"]
    if not isinstance(vocabulary, dict):
        raise HeadwordError("only WordPiece and BPE tokenizers are supported")
    return vocabulary
