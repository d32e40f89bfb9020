# On a CPU, after network.yaml: the answer vectors and the head learn every table over a frozen encoder.
defaults: [_self_, cpu]
model:
  frozen_layers: 6
criterion:
  spelling_weight: 0.0
optimization:
  max_update: 27000 # 1.5 epochs
  lr: [0.001]
checkpoint:
  finetune_from_model: ???
