"""`headword serve`: a page, our JSON API, and a Datamuse-compatible API."""
