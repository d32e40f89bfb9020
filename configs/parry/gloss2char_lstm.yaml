# A character decoder of the sizes in section 6.
defaults: [_self_, paper]
model:
  _name: gloss2char_lstm
  encoder_embed_dim: 64
  decoder_embed_dim: 128
  dropout: 0.0
criterion:
  _name: label_smoothed_cross_entropy
