"""Ranks, metrics and their confidence intervals, and the scorer."""
