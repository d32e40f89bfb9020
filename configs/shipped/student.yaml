# The student: MiniLM, distilled from the teacher, with a Transformer decoder.
defaults: [_self_, training]
task:
  teacher: ???
model:
  pretrained_encoder: sentence-transformers/all-MiniLM-L6-v2
  dropout: 0.02
  decoder_type: transformer
  decoder_layers: 3
  decoder_attention_heads: 6
  decoder_ffn_embed_dim: 1024
criterion:
  _name: joint
  full_softmax: true
  spelling_share: 0.5
  swap_share: 0.25
  answer_text_rows: 256
optimization:
  max_update: 15000
  lr: [0.0008]
optimizer:
  muon: true
  weight_decay: 0.04
  answer_lr: 0.06
