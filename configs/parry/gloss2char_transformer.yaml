# Not in the paper: a Transformer of about the sizes in section 6.
defaults: [_self_, paper]
model:
  _name: gloss2char_transformer
  encoder_embed_dim: 64
  encoder_layers: 1
  encoder_ffn_embed_dim: 128
  decoder_embed_dim: 128
  decoder_layers: 1
  decoder_ffn_embed_dim: 256
  dropout: 0.0
criterion:
  _name: label_smoothed_cross_entropy
