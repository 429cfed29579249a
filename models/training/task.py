"""The interface between an architecture and the trainer. `training_task.build(config, device)` returns it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    import torch


class TrainingTask[Batch](Protocol):
    """Reads the files that `config.training` names, and holds a network on the given device.

    The trainer seeds torch before `build`, switches the network between training and evaluation mode, and
    disables gradients for `compute_validation_metrics` and `get_extra_tensors`.
    """

    @property
    def network(self) -> torch.nn.Module:
        """Its parameters that require gradients are trained and saved, under their own names."""

    @property
    def metric_name(self) -> str:
        """The validation metric whose maximum selects the weights to keep."""

    def iterate_batches(self, rng: np.random.Generator, /) -> Iterable[Batch]:
        """Yield one epoch. It must depend only on `rng`, because resuming replays it."""

    def compute_loss(self, batch: Batch, /) -> torch.Tensor: ...

    def compute_validation_metrics(self) -> Mapping[str, float]: ...

    def get_extra_tensors(self) -> Mapping[str, torch.Tensor]:
        """Return further tensors to save unchanged, such as a calibration. The best weights are loaded."""
