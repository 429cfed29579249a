"""Schemas and loaders of training data."""
