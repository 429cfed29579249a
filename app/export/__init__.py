"""Renders exported documents."""
