# The shipped reader.
defaults: [_self_, training]
model:
  _name: cloze_aoa
  word_vectors: "" # a GloVe or word2vec file
  fix_word_vectors: true
  match_features: true
  cell: lstm
  hidden_dim: 48
optimization:
  max_update: 3000
  lr: [0.004]
