"""Converts files, URLs and feeds into articles."""
