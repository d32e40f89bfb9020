"""Training data and the network of the span scorer."""
