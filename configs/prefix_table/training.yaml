# Character decoders with a prefix table. docs/results.md gives their data and their budget.
# It comes last in their defaults, or fairseq's own defaults would overwrite it.
common:
  user_dir: user_dir
  log_format: simple
  log_interval: 50
task:
  _name: definition_modeling
  data: ???
  source_shares: 1,.7,.4,.1,.1,.25 # guardian, recent, older, wordnet, summaries, synonym_pairs
  repeat_exponent: 0.5
  valid_rank_rows: 1000
model:
  encoder_embed_dim: 160
  prefix_slots: 262144
  dropout: 0.0
  length_dropout: 0.1
criterion:
  _name: label_smoothed_cross_entropy
dataset:
  batch_size: 1024
  num_workers: 0
  validate_interval: 1000
optimization:
  max_update: 4000
  update_freq: [2] # a batch has one answer length; two mix them
  lr: [0.008]
optimizer:
  _name: answer_adam
  answer_lr: 1.5
  schedule_answer_lr: true
lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 20
  total_num_update: ${optimization.max_update}
checkpoint:
  save_interval_updates: 500
  save_interval: 1000
  keep_interval_updates: 1
  no_epoch_checkpoints: true
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
