# On a CPU, after table.yaml: the upper layers learn the new rows against the fitted answer vectors.
defaults: [_self_, cpu]
task:
  source_shares: .5,1,.15,.15,.2,.03,.1,.03,.1,.05,.5,0,.3,.5,.2,.05,.05,.1,.1
model:
  frozen_layers: 2
  freeze_answers: true
criterion:
  spelling_share: 0.25
optimization:
  max_update: 1100
  lr: [0.00012]
checkpoint:
  finetune_from_model: ???
