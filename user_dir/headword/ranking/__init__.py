"""First-stage retrieval, the inverted index, features and the reranker."""
