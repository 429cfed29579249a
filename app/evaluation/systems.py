"""The configs that an evaluation compares: models, their variants in a sweep, and their repeated runs."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import mkdtemp

from models.common.errors import InputError, ModelError
from models.core.catalog import find_summary_config, read_config
from models.core.config import ModelConfig
from models.core.overrides import apply_overrides, resolve_config

BASELINE = "lead"


@dataclass(frozen=True, slots=True)
class RetrainingOptions:
    """The data that each run of a trainable model is trained on, and the directory for its weights."""

    data: Sequence[str]
    validation: Sequence[str]
    output_directory: Path


@dataclass(frozen=True, slots=True)
class System:
    base: ModelConfig
    overrides: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " ".join((self.base.name, *self.overrides))

    def build_configs(self, run_count: int, retraining: RetrainingOptions | None) -> list[ModelConfig]:
        """Return one config per run. A model without a seed is deterministic, so it gets only one."""
        config = apply_overrides(self.base, self.overrides)
        if retraining and config.needs_weights:
            first_seed: int = config.model_dump()["training"]["seed"]
            return [self._train_variant(first_seed + run, retraining) for run in range(run_count)]
        if config.architecture != BASELINE and (seed := getattr(config, "seed", None)) is not None:
            return [apply_overrides(config, [f"seed={seed + run}"]) for run in range(run_count)]
        return [config]

    def _train_variant(self, seed: int, retraining: RetrainingOptions) -> ModelConfig:
        """Train in a subprocess, since this process must not import torch."""
        directory = Path(mkdtemp(dir=retraining.output_directory))
        command = [
            *(
                sys.executable,
                "-P",
                "-c",
                "from app.cli import main; main()",
                "train",
                str(self.base.directory),
            ),
            *(f"--data={url}" for url in retraining.data),
            *(f"--val={url}" for url in retraining.validation),
            *(f"--set={override}" for override in self.overrides),
            # A unique name avoids the checkpoint of a run that the user has interrupted.
            *(f"--seed={seed}", f"--name=evaluation-{directory.name}", f"--out={directory}"),
        ]
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
            raise ModelError(
                "training_failed", f"Training {self.name} failed, for the reason above.", model=self.name
            )
        return read_config(directory)


def plan_systems(models: Sequence[str], sweeps: Sequence[str], *, retrains: bool) -> list[System]:
    """Return each of `models` in every combination of `sweeps`, then the baselines, all validated."""
    axes = [_parse_sweep(sweep, retrains) for sweep in sweeps]
    systems = [
        System(resolve_summary_config(model), overrides) for model in models for overrides in product(*axes)
    ]
    systems += [System(find_summary_config(name)) for name in (BASELINE, "random")]
    by_name: dict[str, System] = {}
    for system in systems:
        apply_overrides(system.base, system.overrides)
        if by_name.setdefault(system.name, system) != system:
            raise InputError(
                "duplicate_model_name",
                f"Two of the models are called {system.name}. Rename the directory of one.",
                model=system.name,
            )
    return list(by_name.values())


def _parse_sweep(sweep: str, retrains: bool) -> list[str]:
    field, equals, values = (part.strip() for part in sweep.partition("="))
    if not (equals and field and values):
        raise InputError(
            "invalid_sweep",
            f"Write --sweep {sweep!r} as field=value,value, such as pooling=cls,mean.",
            sweep=sweep,
        )
    if field.startswith("training.") and not retrains:
        raise InputError(
            "sweep_requires_training",
            f"{field} only matters in training. Add --train and --val.",
            field=field,
        )
    return [f"{field}={value.strip()}" for value in values.split(",")]


def resolve_summary_config(model: str) -> ModelConfig:
    config = resolve_config(model)
    if config.job != "summary":
        raise InputError(
            "not_a_summary_model",
            f"The model {config.name} does not write summaries. Choose one of `perex models`.",
            model=config.name,
        )
    return config
