# The teacher's first stage: MPNet encodes the clues and the answers.
defaults: [_self_, training]
model:
  pretrained_encoder: sentence-transformers/all-mpnet-base-v2
criterion:
  _name: dual_encoder
optimization:
  max_update: 3000
  lr: [0.00025]
optimizer:
  weight_decay: 0.02
