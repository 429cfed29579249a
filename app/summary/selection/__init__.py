"""Selects summary sentences from model scores."""
