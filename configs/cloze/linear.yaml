# The classifier of Lin, Mann and Menezes.
defaults: [_self_, training]
model:
  _name: cloze_linear
  overlap_features: false
optimization:
  max_update: 500
  lr: [0.05]
