"""Answers from a model directory, on ONNX Runtime: no torch and no network."""
