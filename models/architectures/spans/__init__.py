"""Predicts which words of a sentence carry news."""
