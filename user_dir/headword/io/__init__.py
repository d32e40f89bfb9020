"""Text files, tables, word lists, atomic writes, manifests and the stored layouts."""
