"""Runs one model at a time, in a process that can be killed."""
