"""A whole training job: from a config to a stored model."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from models.common.errors import InputError
from models.core.catalog import get_user_models_directory
from models.core.config import ModelConfig
from models.training.config import TrainableConfig
from models.training.model_card import format_model_card
from models.training.model_files import build_model_files, check_no_model_exists, check_writable, write_files
from models.training.trackers import TRACKERS, MetricsCallback


def train_model(
    config: ModelConfig,
    *,
    name: str | None = None,
    output_url: str | None = None,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    trackers: Sequence[str] = (),
    command: str = "",
    on_metrics: MetricsCallback | None = None,
) -> list[dict[str, float]]:
    """Train `config`, and return the metrics of each validation.

    The model is stored in `output_url`, or else in the catalog. One that is there is replaced only with
    `overwrite`.
    """
    if not isinstance(config, TrainableConfig) or not config.needs_weights:
        raise InputError(
            "model_not_trainable",
            f"The model {config.name} has no trainable parameters. It can be used as it is.",
            model=config.name,
        )
    if not config.training.data or not config.training.validation:
        raise InputError(
            "training_data_missing",
            "--data and --val are required: the training files and the validation files.",
        )
    name = name or config.name
    output_url = output_url or str(get_user_models_directory() / name)
    if not overwrite:
        check_no_model_exists(output_url, config)
    check_writable(output_url)

    from models.training.checkpoint import Checkpoint
    from models.training.trainer import fit

    checkpoint = Checkpoint(name, config)
    with ExitStack() as stack:
        callbacks = [stack.enter_context(TRACKERS[tracker](name, config)) for tracker in trackers]

        def log_metrics(metrics: Mapping[str, float]) -> None:
            for callback in filter(None, (on_metrics, *callbacks)):
                callback(metrics)

        result = fit(config, device, checkpoint, log_metrics, resume=resume)
        write_files(
            output_url,
            build_model_files(config, result.weights, format_model_card(name, config, result, command)),
        )
    checkpoint.remove()
    return result.state.history
