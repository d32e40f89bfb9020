"""The encoders, decoders and heads that the architectures are made of."""
