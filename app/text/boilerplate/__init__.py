"""Detects text that is not part of the article."""
