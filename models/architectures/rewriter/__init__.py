"""Rewrites a span as a sentence, and returns the source sentence if the rewrite is unfaithful."""
