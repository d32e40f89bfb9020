# Teach a gloss2head checkpoint a few hundred rows, on data from `headword prepare --vocab-from`.
common:
  user_dir: user_dir
  log_format: simple
  log_interval: 10
task:
  _name: definition_modeling
  data: ???
model:
  _name: gloss2head # its sizes come from the checkpoint
  frozen_layers: 4
  dropout: 0.0
criterion:
  _name: joint
  full_softmax: true
dataset:
  batch_size: 100
  num_workers: 0
  disable_validation: true
optimization:
  max_update: 15
  lr: [0.00002]
optimizer:
  _name: answer_adam
  answer_lr: 0.1
  answer_damping: 0.04 # so that the answers which a row only pushes away hardly move
lr_scheduler:
  _name: fixed
checkpoint:
  finetune_from_model: ???
  save_interval: 1000
  no_epoch_checkpoints: true
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
