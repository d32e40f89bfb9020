# The mean of the LSTM's states (section 5.4.2).
defaults: [_self_, paper]
model:
  _name: retrieval_lstm_mean
  encoder_embed_dim: 500
  answer_dim: 500
  encoder_hidden_dim: 512
  dropout: 0.0
criterion:
  _name: cosine
