"""Shortens sentences and adds bracketed names and dates, for the `revise` option."""
