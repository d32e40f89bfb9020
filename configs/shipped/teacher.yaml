# The teacher's second stage: free answer vectors, under a softmax over all of them.
defaults: [_self_, training]
criterion:
  _name: joint
  full_softmax: true
  spelling_weight: 0.0
optimization:
  max_update: 1500
  lr: [0.0001]
optimizer:
  answer_lr: 0.08
  weight_decay: 0.02
checkpoint:
  finetune_from_model: ???
