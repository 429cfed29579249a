"""Saves and loads the state of a training run, so that an interrupted one can be resumed."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from models.common.errors import InputError
from models.common.io import open_atomic, translate_storage_errors
from models.common.paths import get_data_directory
from models.training.config import TrainableConfig
from models.training.state_dict import snapshot_parameters


@dataclass
class TrainingState:
    """The progress of a run and its best weights. The field names are stored in checkpoints."""

    step: int = 0
    epoch: int = 0
    batches_into_epoch: int = 0
    seconds: float = 0.0
    processor_seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)
    """The step, mean loss and metrics of each validation."""
    best: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)


class Checkpoint:
    def __init__(self, name: str, config: TrainableConfig) -> None:
        self._path: Path = get_data_directory() / "checkpoints" / f"{name}.pt"
        # A resumed run may change `steps` and `minutes`, and nothing else.
        self._run_options = config.model_dump_json(exclude={"training": {"steps", "minutes"}})

    def save(
        self, training_state: TrainingState, network: torch.nn.Module, optimizer: torch.optim.Optimizer
    ) -> None:
        state = {
            "run": self._run_options,
            "position": vars(training_state),
            "weights": snapshot_parameters(network),
            "optimizer": optimizer.state_dict(),
        }
        with translate_storage_errors("write", str(self._path)):
            self._path.parent.mkdir(exist_ok=True)
            with open_atomic(self._path) as output:
                torch.save(state, output)

    def read(self) -> dict[str, Any]:
        try:
            state: dict[str, Any] = torch.load(self._path, map_location="cpu", weights_only=True)
        except FileNotFoundError:
            raise InputError(
                "checkpoint_not_found",
                f"No run of {self._path.stem} was interrupted. Leave out --resume.",
                model=self._path.stem,
            ) from None
        except OSError, RuntimeError, EOFError, pickle.UnpicklingError:
            raise InputError(
                "checkpoint_damaged",
                f"The checkpoint {self._path} is damaged. Leave out --resume.",
                path=str(self._path),
            ) from None
        if state["run"] != self._run_options:
            raise InputError(
                "checkpoint_mismatch",
                "The interrupted run had other options. Repeat them, or leave out --resume.",
            )
        return state

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
