"""The entry point for `--user-dir user_dir` in a checkout."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

import headword.plugin  # noqa: F401
