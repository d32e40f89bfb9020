"""The data selection of the shipped clue model."""
