defaults: [_self_, training]
model:
  _name: gloss2char_transformer
  encoder_layers: 1
  encoder_ffn_embed_dim: 160
  decoder_embed_dim: 96
  decoder_layers: 1
  decoder_attention_heads: 2
  decoder_ffn_embed_dim: 256
