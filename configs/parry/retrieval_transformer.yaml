# Not in the paper: a Transformer as wide as its LSTM.
defaults: [_self_, paper]
model:
  _name: retrieval_transformer
  encoder_embed_dim: 500
  answer_dim: 500
  encoder_attention_heads: 4
  encoder_ffn_embed_dim: 1000
  dropout: 0.0
criterion:
  _name: cosine
