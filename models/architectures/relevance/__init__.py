"""Scores the sentences of a developing story by the news that each one adds."""
