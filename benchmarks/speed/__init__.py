"""perex beside its peers, and each of its features on small and large input."""
