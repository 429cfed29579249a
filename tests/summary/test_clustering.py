import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.summary.selection.clustering import build_cluster_selector
from models.core.datatypes import Clustering, normalize_rows

METHODS = ["kmeans", "agglomerative"]


def build_unit_vectors(*degrees):
    radians = np.radians(degrees)
    return np.stack([np.cos(radians), np.sin(radians)], axis=1).astype(np.float32)


@pytest.mark.parametrize("method", METHODS)
def test_each_cluster_is_represented_by_its_most_central_row(method):
    assert build_cluster_selector(build_unit_vectors(0, 80, 10, 85, 5, 90), Clustering(method))(2) == [3, 4]


@pytest.mark.parametrize(("representative", "rows"), [("centrality", [1, 4]), ("uniqueness", [0, 5])])
def test_representatives(representative, rows):
    clustering = Clustering("agglomerative", representative=representative)
    assert build_cluster_selector(build_unit_vectors(0, 10, 20, 70, 80, 90), clustering)(2) == rows


@pytest.mark.parametrize(
    ("mapping", "cutoff", "clusters"),
    [("absolute", 2.5, 2), ("linear", 2.5, 3), ("shifted", 2.5, 3), ("shifted", 3.5, 2), ("linear", 0, 4)],
)
def test_the_cut_off_counts_on_the_mapped_scale(mapping, cutoff, clusters):
    select_representatives = build_cluster_selector(
        build_unit_vectors(0, 5, 90, 180), Clustering("agglomerative", mapping, cutoff=cutoff)
    )
    assert len(select_representatives(None)) == clusters


@settings(max_examples=40)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=12), st.integers(1, 14), st.sampled_from(METHODS))
def test_the_count_is_exact_and_repeatable_even_among_repeats(kinds, count, method):
    vectors = normalize_rows(np.random.default_rng(0).normal(size=(6, 8)))[kinds]
    rows = build_cluster_selector(vectors, Clustering(method))(count)
    assert len(set(rows)) == len(rows) == min(count, len(kinds))
    assert len({kinds[row] for row in rows}) == min(count, len(set(kinds)))
    assert rows == build_cluster_selector(vectors, Clustering(method))(count)


def test_a_long_text_is_clustered_in_blocks():
    groups = np.arange(1200) % 3
    vectors = normalize_rows(np.eye(8)[groups] + np.random.default_rng(0).normal(0, 0.05, (1200, 8)))
    rows = build_cluster_selector(vectors, Clustering("agglomerative", representative="sum", cutoff=2.5))(
        None
    )
    assert sorted(groups[rows]) == [0, 1, 2]


def test_many_kmeans_clusters_are_shared_out_over_sections():
    vectors = normalize_rows(np.random.default_rng(0).normal(size=(300, 16))).repeat(2, axis=0)
    rows = build_cluster_selector(vectors, Clustering("kmeans"))(300)
    assert [row // 2 for row in rows] == list(range(300))
