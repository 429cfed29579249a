"""`lead` and `random`: what any model has to beat."""
