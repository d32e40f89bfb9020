"""Crossword file formats, and the grid solver."""
