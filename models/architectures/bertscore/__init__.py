"""BERTScore (Zhang et al., 2020): how well the tokens of two texts match in meaning."""
