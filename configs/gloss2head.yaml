# Both heads over a pretrained encoder, on data prepared with the same --tokenizer.
common:
  user_dir: user_dir
  log_format: simple
  log_interval: 100
task:
  _name: definition_modeling
  data: ???
  valid_rank_rows: 1000
model:
  _name: gloss2head
  pretrained_encoder: auto # the tokenizer's checkpoint, or none under bpe and word
  frozen_layers: 2
  dropout: 0.0
criterion:
  _name: joint
dataset:
  batch_size: 128
  num_workers: 0
  validate_interval_updates: 1200
  validate_interval: 1000
optimization:
  max_update: 7200
  update_freq: [2]
  lr: [0.0004]
optimizer:
  _name: answer_adam
lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 60
  total_num_update: ${optimization.max_update}
checkpoint:
  save_interval_updates: 1200
  save_interval: 1000
  keep_interval_updates: 1
  no_epoch_checkpoints: true
  best_checkpoint_metric: median_rank
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
