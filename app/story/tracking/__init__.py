"""Decides which articles and sentences are news for a story."""
