"""Conversion between checkpoints and model directories, and calibration."""
