#!/usr/bin/env bash
# Rebuild the shipped model: scripts/build_shipped_model.sh DATA [WORK [hydra overrides...]]
# docs/model-card.md lists the files of DATA. Run it again to resume.
# RECIPE=gpu distils a larger teacher, in place of the CPU stages that made the shipped weights.
set -euo pipefail
data=$(realpath "$1")
work=$(realpath -m "${2:-work/shipped}")
overrides=("${@:3}")
cd "$(dirname "$0")/.."
export LC_COLLATE=C # configs/shipped/training.yaml lists the auxiliary tables in this order
# glibc otherwise returns each large tensor to the system, and faults it in again.
export MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=4000000000

if [ ! -e "$work/data/manifest.json" ]; then
  python scripts/build_clue_tables.py "$data" "$work/tables"
  # A dictionary comes last, since fine-tuning counts a user's rows with the last indexed table.
  headword prepare --out "$work/data" --tokenizer sentence-transformers/all-MiniLM-L6-v2 \
    --train "$work"/tables/indexed/{guardian,recent,older,encyclopedia,summaries,wiktionary,wordnet}.tsv \
    --auxiliary "$work"/tables/auxiliary/*.tsv --valid "$work/tables/held-out/clues.tsv" \
    --candidates "$work/tables/answers.txt" --phrases "$work/tables/sayings.txt"
fi

train_stage() { # CONFIG OVERRIDE...
  [ -e "$work/$1/done" ] && return
  fairseq-hydra-train --config-dir configs/shipped --config-name "$1" task.data="$work/data" \
    checkpoint.save_dir="$work/$1" "${@:2}" "${overrides[@]}"
  touch "$work/$1/done"
}

case ${RECIPE:-cpu} in
cpu)
  train_stage network
  train_stage table checkpoint.finetune_from_model="$work/network/checkpoint_last.pt"
  train_stage encoder checkpoint.finetune_from_model="$work/table/checkpoint_last.pt"
  last_stage=encoder
  calibration=(--no-guesses) # this decoder's guesses add no accuracy under a plain length
  ;;
gpu)
  train_stage dual_encoder
  train_stage teacher checkpoint.finetune_from_model="$work/dual_encoder/checkpoint_last.pt"
  train_stage student task.teacher="$work/teacher/checkpoint_last.pt"
  last_stage=student
  calibration=()
  ;;
*) echo "RECIPE must be cpu or gpu" >&2 && exit 1 ;;
esac

headword calibrate "$work/$last_stage/checkpoint_last.pt" --out "$work/calibrated.pt" \
  --descriptions "$work/tables/held-out/descriptions.tsv" "${calibration[@]}"
headword export "$work/calibrated.pt" --out user_dir/headword/runtime/clue_model
echo "Now run scripts/build_dictionary.py and scripts/train_prose_reader.py, which depend on this model."
