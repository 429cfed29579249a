"""Reads record files and distributes their records to worker processes."""
