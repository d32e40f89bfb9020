"""The package's version and paths."""

from pathlib import Path

VERSION = "0.6.1"
USER_DIR = Path(__file__).resolve().parents[1] / "headword_user_dir"
