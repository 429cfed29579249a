"""Errors, paths, file I/O, logging and validation, shared by every layer."""
