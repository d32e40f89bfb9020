# Hill et al.'s bag of words.
defaults: [_self_, paper]
model:
  _name: retrieval_bow
  encoder_embed_dim: 500
  answer_dim: 500
  dropout: 0.0
criterion:
  _name: cosine
