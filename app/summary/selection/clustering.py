"""Clusters sentence vectors and selects one representative for each cluster."""

import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Protocol

import numpy as np

from models.core.datatypes import Clustering, Floats, Integers
from models.core.similarity_mapping import MAX_SIMILARITY, map_similarity

type Labeller = Callable[[int | None, Callable[[], None]], Integers]

_BLOCK_ROWS = 512
_TIE_DECIMALS = 4
# k-means takes time in proportion to rows times clusters, so more clusters are shared out over sections.
_MAX_KMEANS_CLUSTERS = 128


class ClusterSelector(Protocol):
    def __call__(self, count: int | None, check_cancelled: Callable[[], None] = ..., /) -> list[int]: ...


def build_cluster_selector(vectors: Floats, clustering: Clustering) -> ClusterSelector:
    """Return a function from a count to the sorted representative rows of that many clusters of `vectors`.

    The count is exact if there are enough rows. With None, `clustering.cutoff` decides it. The result is
    deterministic.
    """
    if len(vectors) < 2:
        return lambda *_: list(range(len(vectors)))
    by_kmeans = clustering.method == "kmeans"
    assign_labels = (
        _build_kmeans_labeller(vectors) if by_kmeans else _build_agglomerative_labeller(vectors, clustering)
    )

    def select_representatives(
        count: int | None, check_cancelled: Callable[[], None] = lambda: None
    ) -> list[int]:
        if count is not None and count >= len(vectors):
            return list(range(len(vectors)))
        labels = assign_labels(count, check_cancelled)
        order = np.argsort(labels, kind="stable")
        clusters = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
        rows = set()
        for members in clusters:
            check_cancelled()
            scores = (
                vectors[members] @ vectors[members].mean(0)
                if by_kmeans
                else _score_members(vectors, members, clustering)
            )
            rows.add(int(members[scores.round(_TIE_DECIMALS).argmax()]))
        # Repeated sentences can leave k-means with fewer clusters than `count`.
        remaining_rows = [row for row in range(len(vectors)) if row not in rows]
        return sorted([*rows, *remaining_rows[: max(0, (count or 0) - len(rows))]])

    return select_representatives


def _build_kmeans_labeller(vectors: Floats) -> Labeller:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    def assign_labels(count: int | None, check_cancelled: Callable[[], None]) -> Integers:
        count = count or round(len(vectors) ** 0.5)
        section_count = -(-count // _MAX_KMEANS_CLUSTERS)
        labels = np.empty(len(vectors), dtype=int)
        # Threads would add their sums up in a different order each time.
        with (
            threadpool_limits(1),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            for first, last in pairwise(count * index // section_count for index in range(section_count + 1)):
                check_cancelled()
                section = slice(len(vectors) * first // count, len(vectors) * last // count)
                kmeans = KMeans(last - first, n_init=1, random_state=0)
                labels[section] = first + kmeans.fit_predict(vectors[section])
        return labels

    return assign_labels


def _build_agglomerative_labeller(vectors: Floats, clustering: Clustering) -> Labeller:
    from scipy.cluster.hierarchy import linkage

    size = len(vectors)
    pairs, filled = np.empty(size * (size - 1) // 2), 0
    for start in range(0, size, _BLOCK_ROWS):
        block = _compute_distances(vectors[start : start + _BLOCK_ROWS], vectors[start:], clustering)
        upper = block[~np.tri(*block.shape, dtype=np.bool)]
        pairs[filled : filled + len(upper)] = upper
        filled += len(upper)
    merges = linkage(pairs, "average")

    def assign_labels(count: int | None, check_cancelled: Callable[[], None]) -> Integers:
        if count is None and clustering.cutoff is not None:
            steps = int((merges[:, 2] < clustering.cutoff).sum())
        else:
            steps = size - (count or round(size**0.5))
        # scipy's own cuts give too few clusters on ties, or take quadratic time.
        labels = np.arange(size + steps)
        for step in reversed(range(steps)):
            labels[merges[step, :2].astype(int)] = labels[size + step]
        return labels[:size]

    return assign_labels


def _score_members(vectors: Floats, members: Integers, clustering: Clustering) -> Floats:
    """Score `members` by centrality (closeness to their cluster), uniqueness (distance from the rest) or
    both.
    """
    member_vectors = vectors[members]
    scores = np.zeros(len(members), np.float32)
    if clustering.representative != "uniqueness":
        scores -= _compute_mean_distances(member_vectors, member_vectors, clustering)
    if clustering.representative != "centrality" and 1 < len(members) < len(vectors):
        scores += _compute_mean_distances(member_vectors, np.delete(vectors, members, axis=0), clustering)
    return scores


def _compute_mean_distances(rows: Floats, others: Floats, clustering: Clustering) -> Floats:
    starts = range(0, len(rows), _BLOCK_ROWS)
    return np.concatenate(
        [
            _compute_distances(rows[start : start + _BLOCK_ROWS], others, clustering).mean(1)
            for start in starts
        ]
    )


def _compute_distances(rows: Floats, others: Floats, clustering: Clustering) -> Floats:
    distances: Floats = (MAX_SIMILARITY - map_similarity(rows @ others.T, clustering.mapping)).clip(
        0, MAX_SIMILARITY
    )
    return distances
