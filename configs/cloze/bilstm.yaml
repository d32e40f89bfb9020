# Their reader of document ||| query.
defaults: [_self_, training]
model:
  _name: cloze_bilstm
  word_vectors: "" # a GloVe or word2vec file
  fix_word_vectors: true
  hidden_dim: 48
optimization:
  max_update: 1200
  lr: [0.01]
