"""The fairseq tasks, and their generators."""
