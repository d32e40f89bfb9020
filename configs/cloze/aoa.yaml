# Plain Attention-over-Attention.
defaults: [_self_, training]
model:
  _name: cloze_aoa
  word_vectors: "" # a GloVe or word2vec file
  fix_word_vectors: true
  hidden_dim: 64
  window: 100
optimization:
  max_update: 4000
  lr: [0.01]
