# Parry's training settings (section 5.2), which each architecture here builds on.
# It comes last in their defaults, or fairseq's own defaults would overwrite it.
common:
  user_dir: user_dir
  log_format: json
  log_interval: 1000
task:
  _name: definition_modeling
  data: ???
  valid_beam: 1000
dataset:
  batch_size: 16
  num_workers: 0
optimization:
  max_epoch: 10
  lr: [0.0001]
optimizer:
  _name: answer_adam
  weight_decay: 0.0
lr_scheduler:
  _name: fixed
checkpoint:
  no_epoch_checkpoints: true
  keep_interval_updates: 1
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
