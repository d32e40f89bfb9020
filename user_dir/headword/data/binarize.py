"""Run fairseq-preprocess on the text of a prepared directory."""

import os
import subprocess
import sys
from pathlib import Path

from headword.core.errors import HeadwordError
from headword.core.package import USER_DIR
from headword.io.manifest import TEXT_DIRECTORY

_BYTES_PER_WORKER = 2_000_000


def binarize_file(
    directory: Path, task: str, source: str, target: str, splits: dict[str, int]
) -> None:
    size = sum(
        (directory / TEXT_DIRECTORY / f"{split}.{source}").stat().st_size for split in splits
    )
    workers = max(1, min(os.cpu_count() or 1, 8, size // _BYTES_PER_WORKER))
    command = [sys.executable, "-m", "fairseq_cli.preprocess", "--workers", str(workers)]
    command += ["--user-dir", str(USER_DIR), "--task", task, "--destdir", "."]
    command += ["--source-lang", source, "--target-lang", target]
    command += ["--srcdict", f"dict.{source}.txt", "--tgtdict", f"dict.{target}.txt"]
    for role in ("train", "valid", "test"):
        # fairseq names the second and later prefixes test1, test2 and so on, as `splits` does.
        if prefixes := [f"{TEXT_DIRECTORY}/{split}" for split in splits if split.startswith(role)]:
            command += [f"--{role}pref", ",".join(prefixes)]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}"
        raise HeadwordError(f"fairseq-preprocess failed: {reason}")
