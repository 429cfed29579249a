"""The TREC Temporal Summarization corpus, judgements and metrics."""
