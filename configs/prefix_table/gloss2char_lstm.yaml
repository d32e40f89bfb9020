defaults: [_self_, training]
model:
  _name: gloss2char_lstm
  decoder_embed_dim: 160
