"""Predicts a sentence's vectors, discourse labels, casualty counts and deletable spans in one pass."""
