"""Monkey patches to fairseq. Its installed files are not modified."""
