"""`kmeans` and `sts-cluster`: models that give vectors for selection to cluster."""
