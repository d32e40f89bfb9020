"""`headword prepare`, and the directories that it writes."""
