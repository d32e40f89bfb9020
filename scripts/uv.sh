#!/usr/bin/env bash
# Run uv with these arguments. If it is not on PATH, install it into .uv first.
set -euo pipefail
command -v uv > /dev/null && exec uv "$@"
directory=$(dirname "$0")/../.uv
if [ ! -x "$directory/bin/uv" ]; then
  python3 -m venv "$directory"
  "$directory/bin/pip" install --quiet uv >&2
fi
exec "$directory/bin/uv" "$@"
