"""Logs a run to Weights & Biases or MLflow, when the user asks for it."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from models.common.errors import InputError
from models.common.extras import require_extra
from models.common.paths import get_data_directory
from models.training.config import TrainableConfig

type MetricsCallback = Callable[[Mapping[str, float]], object]

_PROJECT = "perex"


@contextmanager
def _start_wandb(name: str, config: TrainableConfig) -> Iterator[MetricsCallback]:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    require_extra("wandb", "wandb")
    import wandb

    with _convert_start_errors("Weights & Biases"):
        run = wandb.init(
            project=os.environ.get("WANDB_PROJECT", _PROJECT),
            dir=os.environ.get("WANDB_DIR", get_data_directory()),
            name=name,
            config=config.model_dump(mode="json"),
            # Send the config and the metrics, and nothing about the machine or its files.
            settings=wandb.Settings(
                console="off",
                disable_git=True,
                x_disable_machine_info=True,
                x_disable_meta=True,
                x_disable_stats=True,
                x_save_requirements=False,
            ),
        )
    with run:
        yield lambda metrics: run.log(dict(metrics), step=int(metrics["step"]))


@contextmanager
def _start_mlflow(name: str, config: TrainableConfig) -> Iterator[MetricsCallback]:
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    require_extra("mlflow", "mlflow")
    import mlflow

    with _convert_start_errors("MLflow"):
        mlflow.set_tracking_uri(
            os.environ.get("MLFLOW_TRACKING_URI", f"sqlite:///{get_data_directory()}/mlflow.db")
        )
        mlflow.set_experiment(os.environ.get("MLFLOW_EXPERIMENT_NAME", _PROJECT))
        run = mlflow.start_run(run_name=name)
    with run:
        fields = config.model_dump(mode="json")
        mlflow.log_params(
            {f"training.{key}": value for key, value in fields.pop("training").items()} | fields
        )
        yield lambda metrics: mlflow.log_metrics(dict(metrics), step=int(metrics["step"]))


TRACKERS = {"wandb": _start_wandb, "mlflow": _start_mlflow}


@contextmanager
def _convert_start_errors(tracker: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(
            "tracker_failed",
            f"{tracker} could not start: {error} Set it up, or leave out --track.",
            tracker=tracker,
        ) from None
