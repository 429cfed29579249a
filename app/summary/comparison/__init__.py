"""Finds corroboration and disagreements between articles."""
