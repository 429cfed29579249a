"""Language utilities that need no trained model."""
