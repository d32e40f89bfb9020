#!/usr/bin/env bash
# Train and test the readers: scripts/train_readers.sh DATA [WORK [ROW...]]
# DATA holds cloze/, as docs/cloze.md lists. Run it again to resume. To ship the row `shipped`:
#   headword export WORK/shipped/official/checkpoint_last.pt --out user_dir/headword/runtime/reader_model
set -euo pipefail
data=$(realpath "$1")/cloze
work=$(realpath -m "${2:-work/readers}")
cd "$(dirname "$0")/.."
# glibc otherwise returns each large tensor to the system, and faults it in again.
export MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=4000000000

[ -e "$work/stories.jsonl" ] ||
  python preprocess/stories.py "$data/stories.train.jsonl.xz" --out "$work/stories.jsonl"
# The first stage leaves the official training questions out, so they can validate it too.
[ -e "$work/data" ] ||
  headword prepare --task cloze --out "$work/data" --test "$data/cnn.test.jsonl.xz" \
    --train "$work/stories.jsonl" "$data/cnn.train.jsonl.xz" --valid "$data"/cnn.{train,valid}.jsonl.xz
[ -e "$work/vectors.txt" ] || python scripts/word_vectors.py "$work/data" "$work/vectors.txt"

train() { # FOLDER CONFIG OVERRIDE...
  [ -e "$1/done" ] && return
  fairseq-hydra-train --config-dir configs/cloze --config-name "$2" task.data="$work/data" \
    checkpoint.save_dir="$1" "${@:3}" >> "$work/log.txt" 2>&1
  touch "$1/done"
}

report() { # NAME
  echo "== $1"
  fairseq-generate "$work/data" --user-dir user_dir --task cloze --nbest 100 --beam 100 \
    --batch-size 16 --path "$work/$1/official/checkpoint_last.pt" 2>> "$work/log.txt" |
    headword score - --data "$work/data" | tee "$work/$1/score.txt"
}

gently=(optimization.max_update=120 'optimization.lr=[0.001]' checkpoint.save_interval=100
  dataset.disable_validation=true)

row() { # NAME CONFIG OVERRIDE...
  train "$work/$1/stories" "${@:2}" +task.source_shares="'1,0'"
  train "$work/$1/official" "${@:2}" +task.source_shares="'0.02,1'" "${gently[@]}" \
    checkpoint.finetune_from_model="$work/$1/stories/checkpoint_last.pt"
  report "$1"
}

shipped() { # as a row, with a stage of exercises between the two
  train "$work/shipped/stories" shipped "$vectors" +task.source_shares="'1,0'"
  if [ ! -e "$work/more-data" ]; then
    python scripts/reader_exercises.py "$work/stories.jsonl" "$work/exercises.jsonl"
    headword prepare --task cloze --out "$work/more-data" --vocab-from "$work/data" \
      --train "$work/stories.jsonl" "$data/cnn.train.jsonl.xz" "$work/exercises.jsonl" \
      --valid "$data"/cnn.{train,valid}.jsonl.xz
  fi
  local more=(shipped "$vectors" task.data="$work/more-data")
  train "$work/shipped/exercises" "${more[@]}" +task.source_shares="'1,0,0.5'" \
    optimization.max_update=3400 'optimization.lr=[0.003]' \
    checkpoint.finetune_from_model="$work/shipped/stories/checkpoint_last.pt"
  train "$work/shipped/official" "${more[@]}" +task.source_shares="'0.02,1,0.01'" "${gently[@]}" \
    checkpoint.finetune_from_model="$work/shipped/exercises/checkpoint_last.pt"
  report shipped
}

vectors=model.word_vectors=$work/vectors.txt
ablation=(aoa "$vectors" +model.bilinear=true optimization.max_update=500)
rows=("${@:3}")
[ ${#rows[@]} -gt 0 ] || rows=(linear overlap bilstm shuffled aoa shipped neither softmax first both)
for name in "${rows[@]}"; do
  case $name in
    linear) row linear linear ;;
    overlap) row overlap linear model.overlap_features=true ;;
    bilstm | aoa) row "$name" "$name" "$vectors" ;;
    shuffled) row shuffled bilstm "$vectors" +model.shuffle_entities=true ;;
    shipped) shipped ;;
    neither) row neither "${ablation[@]}" ;;
    softmax) row softmax "${ablation[@]}" +model.second_softmax=true ;;
    first) row first "${ablation[@]}" +model.first_mention_only=true ;;
    both) row both "${ablation[@]}" +model.second_softmax=true +model.first_mention_only=true ;;
    *) echo "there is no row named $name" >&2 && exit 2 ;;
  esac
done
