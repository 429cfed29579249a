"""Measures summaries against references, and turns articles with abstracts into labelled data."""
