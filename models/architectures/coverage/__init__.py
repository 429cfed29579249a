"""perex's own models: they predict which words and word pairs a good summary would hold."""
