"""Average-linkage clustering with constraints, by the nearest-neighbour chain algorithm."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.core.datatypes import Floats


def cluster_by_similarity(
    similarities: Floats, threshold: float, fixed_clusters: Sequence[Sequence[int]] = ()
) -> list[list[int]]:
    """Merge clusters while the mean of `similarities` between their members exceeds `threshold`.

    Each of `fixed_clusters` stays whole and apart from the others, though it may gain members. They come
    first in the result, in their order. The rest follow by descending size, then by their first member.
    """
    fixed_members = {index for cluster in fixed_clusters for index in cluster}
    clusters = [list(cluster) for cluster in fixed_clusters]
    clusters += [[index] for index in range(len(similarities)) if index not in fixed_members]
    if not clusters:
        return []
    fixed_count = len(fixed_clusters)
    linkage = _average_by_cluster(similarities, clusters)
    linkage[:fixed_count, :fixed_count] = -np.inf  # Every later average with it is -inf too.
    np.fill_diagonal(linkage, -np.inf)
    for start in range(len(clusters)):
        # Each pass merges the cluster that `start` leads to, until `start` has no neighbour left.
        chain = [start]
        while linkage[start].max() > threshold:
            chain = chain or [start]
            row = linkage[chain[-1]]
            if len(chain) < 2 or row.max() > row[chain[-2]]:
                chain.append(int(row.argmax()))
            else:
                _merge_clusters(clusters, linkage, *sorted((chain.pop(), chain.pop())))
    new_clusters = sorted(
        filter(None, clusters[fixed_count:]), key=lambda cluster: (-len(cluster), min(cluster))
    )
    return [sorted(cluster) for cluster in clusters[:fixed_count] + new_clusters]


def _average_by_cluster(similarities: Floats, clusters: Sequence[Sequence[int]]) -> NDArray[np.float64]:
    sizes = np.array([len(cluster) for cluster in clusters])
    order, starts = np.concatenate(clusters), np.cumsum(sizes) - sizes
    ordered = similarities[np.ix_(order, order)].astype(np.float64)
    sums = np.add.reduceat(np.add.reduceat(ordered, starts, axis=0), starts, axis=1)
    # The chain terminates only if the matrix is exactly symmetric.
    means: NDArray[np.float64] = (sums + sums.T) / (2 * np.outer(sizes, sizes))
    return means


def _merge_clusters(
    clusters: list[list[int]], linkage: NDArray[np.float64], target: int, source: int
) -> None:
    sizes = [len(clusters[target]), len(clusters[source])]
    linkage[target] = linkage[:, target] = np.average(linkage[[target, source]], axis=0, weights=sizes)
    linkage[source] = linkage[:, source] = -np.inf
    clusters[target] += clusters[source]
    clusters[source] = []
