#!/usr/bin/env bash
# Install the wheel with the newest versions that its metadata allows, and run a short training chain.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

scripts/uv.sh build --quiet --wheel --out-dir "$work"
scripts/uv.sh venv --quiet "$work/venv"
scripts/uv.sh pip install --quiet --python "$work/venv" "$(echo "$work"/*.whl)[train]"
cp tests/fixtures/clues.tsv "$work"
cd "$work"
export PATH="$work/venv/bin:$PATH"

headword solve "Garlic unit (5)" -n 1 | grep clove
headword prepare --train clues.tsv --valid clues.tsv --test clues.tsv --out data
task=(data --user-dir "$(headword user-dir)" --task definition_modeling)
fairseq-train "${task[@]}" --arch gloss2char_lstm --criterion label_smoothed_cross_entropy \
  --optimizer adam --lr 0.003 --batch-size 16 --max-update 20 --save-interval 99 > train.log
fairseq-generate "${task[@]}" --path checkpoints/checkpoint_last.pt --known-length |
  headword score - --json | grep '^{"count": 54,' > /dev/null
headword export checkpoints/checkpoint_last.pt --out model
headword solve "Garlic unit (5)" --model model -n 1
