# What the CPU stages share. It comes last in their defaults, or fairseq's would overwrite it.
common:
  user_dir: user_dir
  log_format: simple
  log_interval: 50
task:
  _name: definition_modeling
  data: ???
model:
  _name: gloss2head
  dropout: 0.0
criterion:
  _name: joint
dataset:
  batch_size: 128
  num_workers: 0
  disable_validation: true # the last checkpoint is used, and `headword calibrate` reports on it
optimization:
  update_freq: [2]
optimizer:
  _name: answer_adam
lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 60
  total_num_update: ${optimization.max_update}
checkpoint:
  save_interval_updates: 300
  save_interval: 1000
  keep_interval_updates: 1
  no_epoch_checkpoints: true
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
