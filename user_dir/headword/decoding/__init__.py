"""The network protocol, beam search over letters, and its hypotheses."""
