"""From scored sentences to a summary that can be checked and exported."""
