"""Casualty counts: from the analysis model's mentions to the current tolls of an incident."""
