"""Tracks a developing story and emits its new information as updates."""
