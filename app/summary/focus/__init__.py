"""Scores sentences against the `focus` option: a question, a name or a few words."""
