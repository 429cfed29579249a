"""Splits text into paragraphs and sentences."""
