"""Stores stories in SQLite."""
