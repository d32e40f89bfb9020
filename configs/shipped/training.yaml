# What the stages of the shipped model share. scripts/build_shipped_model.sh runs them.
# It comes last in their defaults, or fairseq's own defaults would overwrite it.
common:
  user_dir: user_dir
  log_format: simple
  log_interval: 100
task:
  _name: definition_modeling
  data: ???
  # Indexed: guardian, recent, older, encyclopedia, summaries, wiktionary, wordnet. Auxiliary:
  # articles, associations, blanks, colloquial, early, fragments, relations, saying_blanks, senses,
  # synonym_lists, synonym_pairs, trivia.
  source_shares: 1,.67,.43,.33,.4,.27,.4,.27,.27,.17,.4,.2,.33,.2,.53,.47,.17,.2,.2
  length_shares: .88,.88,.88,.45,.45,.45,.45,.45,.88,.88,.45,.88,.45,.88,.88,.45,.45,.88,.45
  repeat_exponent: 0.3
model:
  _name: gloss2head
  frozen_layers: -1
  length_token: true
dataset:
  batch_size: 4096
  num_workers: 4
  validate_interval: 1000
optimization:
  clip_norm: 1.0
optimizer:
  _name: answer_adam
  head_lr_scale: 2.0
  answer_damping: 2.4e-5 # one wrong row's squared gradient at this batch size
  schedule_answer_lr: true
lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 150
  total_num_update: ${optimization.max_update}
checkpoint:
  save_interval_updates: 2000
  save_interval: 1000
  keep_interval_updates: 1
  no_epoch_checkpoints: true
hydra: # keep paths relative to where the command is typed, and the log with the checkpoints
  job:
    chdir: false
  run:
    dir: ${checkpoint.save_dir}
