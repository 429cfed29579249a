"""Scores extracts as an editor would choose them."""
