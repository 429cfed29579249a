"""The network's operations in NumPy, for summarising."""

from collections.abc import Sequence

import numpy as np

from models.core.datatypes import Floats, Integers


class NumpyOperations:
    def apply_linear(self, rows: Floats, weight: Floats, bias: Floats) -> Floats:
        product: Floats = rows @ weight
        product += bias
        return product

    def take_rows(self, rows: Floats, index: Integers) -> Floats:
        return rows.take(index, axis=0)

    def compute_group_mean(self, rows: Floats, group: Integers) -> Floats:
        sizes = np.bincount(group)
        if (group[1:] >= group[:-1]).all():
            return np.add.reduceat(rows, sizes.cumsum() - sizes) / sizes[:, None].astype(np.float32)
        # For many small groups, such as stems, this takes half the time of sorting for `reduceat`.
        width = rows.shape[1]
        sums = np.bincount((group[:, None] * width + np.arange(width)).ravel(), rows.ravel())
        return (sums.reshape(-1, width) / sizes[:, None]).astype(np.float32)

    def take_group_first(self, rows: Floats, group: Integers) -> Floats:
        sizes = np.bincount(group)
        return self.take_rows(rows, np.cumsum(sizes) - sizes)

    def compute_group_logsumexp(self, values: Floats, group: Integers) -> Floats:
        return np.log(np.bincount(group, np.exp(values.clip(-30, 30)))).astype(np.float32)

    def concatenate_columns(self, columns: Sequence[Floats]) -> Floats:
        return np.concatenate(columns, axis=1)

    def concatenate_neighbours(self, rows: Floats) -> Floats:
        width = rows.shape[1]
        joined = np.empty((len(rows), 3 * width), dtype=np.float32)
        joined[0, :width] = joined[-1, -width:] = 0
        joined[1:, :width], joined[:, width:-width], joined[:-1, -width:] = rows[:-1], rows, rows[1:]
        return joined

    def relu(self, rows: Floats) -> Floats:
        return rows.clip(0, np.inf)  # NumPy vectorises this, but not `maximum` with a scalar.

    def dropout(self, rows: Floats) -> Floats:
        return rows
