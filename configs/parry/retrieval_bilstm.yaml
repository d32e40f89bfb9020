# The last states of a bidirectional LSTM (section 5.4.3).
defaults: [_self_, paper]
model:
  _name: retrieval_bilstm
  encoder_embed_dim: 500
  answer_dim: 500
  encoder_hidden_dim: 512
  dropout: 0.0
criterion:
  _name: cosine
