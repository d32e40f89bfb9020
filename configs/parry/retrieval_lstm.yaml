# Hill et al.'s RNN: an LSTM's last state.
defaults: [_self_, paper]
model:
  _name: retrieval_lstm
  encoder_embed_dim: 500
  answer_dim: 500
  encoder_hidden_dim: 512
  dropout: 0.0
criterion:
  _name: cosine
