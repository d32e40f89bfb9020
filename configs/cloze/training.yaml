# What the readers here share. scripts/train_readers.sh prepares their data and runs them.
# It comes last in their defaults, or fairseq's own defaults would overwrite it.
common:
  user_dir: user_dir
  log_format: json
  log_interval: 250
task:
  _name: cloze
  data: ???
criterion:
  _name: cloze_nll
dataset:
  batch_size: 32
  num_workers: 0
optimization:
  clip_norm: 5.0
optimizer:
  _name: answer_adam
  weight_decay: 0.02
lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 10
  total_num_update: ${optimization.max_update}
checkpoint:
  no_epoch_checkpoints: true
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
