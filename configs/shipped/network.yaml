# On a CPU, first: both heads over MiniLM, with a part of the indexed tables.
defaults: [_self_, cpu]
task:
  source_shares: 1,1,.6,0,0,.3,.3,0,0,0,0,0,0,0,0,0,0,0,0
model:
  pretrained_encoder: auto
  frozen_layers: 2
  head_hidden_dim: 1024
  definition_files: 5,6,7
optimization:
  max_update: 7200
  lr: [0.0004]
