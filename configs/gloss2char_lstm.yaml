# A character decoder for about a million clues: half an hour on two cores.
common:
  user_dir: user_dir
  log_format: simple
  log_interval: 200
task:
  _name: definition_modeling
  data: ???
  valid_rank_rows: 1000
model:
  _name: gloss2char_lstm
  dropout: 0.0 # a few epochs do not overfit
criterion:
  _name: label_smoothed_cross_entropy
dataset:
  batch_size: 128
  num_workers: 0
  validate_interval_updates: 2000
  validate_interval: 1000
optimization:
  max_update: 8000
  update_freq: [2] # a batch has one answer length; two mix them
  lr: [0.004]
  clip_norm: 1.0
optimizer:
  _name: adam
  adam_betas: (0.9, 0.98)
lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 100
  total_num_update: ${optimization.max_update}
checkpoint:
  save_interval_updates: 2000
  save_interval: 1000
  keep_interval_updates: 1
  no_epoch_checkpoints: true
  best_checkpoint_metric: median_rank
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
