"""Tokens, entities and features for cloze questions. Nothing here needs a neural network."""
