#!/usr/bin/env bash
# Set up .venv with the locked versions, then lint, type-check and test. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/uv.sh sync --quiet --locked --all-extras --group dev
export PATH="$PWD/.venv/bin:$PATH"

ruff check .
ruff format --check .
MYPYPATH=user_dir mypy --strict -p headword -m headword_import_hook
lint-imports
pytest --numprocesses 2 --dist loadfile "$@"
