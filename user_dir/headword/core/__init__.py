"""The alphabet, text, patterns, the lexicon and the tokenizers."""
