import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from app.digest.linkage import cluster_by_similarity


def build_similarities(seed, size):
    values = np.random.default_rng(seed).random((size, size))
    return (values + values.T) / 2


@given(st.integers(0, 1000), st.integers(2, 25), st.floats(0.3, 0.9))
def test_agrees_with_scipy_without_constraints(seed, size, threshold):
    similarities = build_similarities(seed, size)
    tree = linkage(squareform(1 - similarities, checks=False), "average")
    labels = fcluster(tree, 1 - threshold, "distance")
    expected = sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))
    assert sorted(cluster_by_similarity(similarities, threshold)) == expected


@given(st.integers(0, 1000), st.permutations(range(12)), st.floats(0, 1), st.booleans())
def test_fixed_clusters_are_neither_split_nor_merged(seed, order, threshold, has_ties):
    fixed_clusters = [order[:3], order[3:4], order[4:6]]
    similarities = build_similarities(seed, 12).round(1 if has_ties else 9)
    clusters = cluster_by_similarity(similarities, threshold, fixed_clusters)
    assert sorted(index for cluster in clusters for index in cluster) == list(range(12))
    assert all(set(fixed) <= set(cluster) for fixed, cluster in zip(fixed_clusters, clusters, strict=False))
