"""`perex train`."""

import json
import re
import shlex
import sys
from collections.abc import Mapping

import click
from tqdm import tqdm

from models.common.errors import InputError
from models.core.overrides import apply_overrides, resolve_config
from models.training.config import TrainableConfig, TrainingSettings
from models.training.pipeline import train_model
from models.training.trackers import TRACKERS
from runner.device import resolve_device


@click.command()
@click.argument("model")
@click.option(
    "--data", multiple=True, metavar="FILE", help="Training data: a path or a URL. Repeat for more."
)
@click.option("--val", multiple=True, metavar="FILE", help="Validation data, which picks the best weights.")
@click.option("--name", help="What to call the result. By default it replaces MODEL.")
@click.option(
    "--out", metavar="FOLDER", help="Store the result in this directory or URL, not in the catalog."
)
@click.option(
    "--set", "overrides", multiple=True, metavar="FIELD=VALUE", help="Change a field of the config."
)
@click.option("--seed", type=int, help="Short for --set training.seed=N.")
@click.option("--resume", is_flag=True, help="Resume from the last checkpoint of an interrupted run.")
@click.option("--overwrite", is_flag=True, help="Replace a trained model of the same name or directory.")
@click.option("--track", multiple=True, type=click.Choice(list(TRACKERS)), help="Log the run to a tracker.")
def train(
    model: str,
    data: tuple[str, ...],
    val: tuple[str, ...],
    name: str | None,
    out: str | None,
    overrides: tuple[str, ...],
    seed: int | None,
    resume: bool,
    overwrite: bool,
    track: tuple[str, ...],
) -> None:
    """Train MODEL: a name from `perex models`, or a directory that holds a config.toml."""
    if name is not None and not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(
            "invalid_model_name",
            f"--name {name!r}: use only letters, digits, dots, hyphens and underscores.",
            name=name,
        )
    shorthand_values = {"data": data or None, "validation": val or None, "seed": seed}
    shorthands = [
        f"training.{field}={json.dumps(value, ensure_ascii=False)}"
        for field, value in shorthand_values.items()
        if value is not None
    ]
    config = resolve_config(model)
    if isinstance(config, TrainableConfig):
        config = apply_overrides(
            config, [*_clear_stale_fields(config.training, data, val), *overrides, *shorthands]
        )
    try:
        train_model(
            config,
            name=name,
            output_url=out,
            device=resolve_device(),
            resume=resume,
            overwrite=overwrite,
            trackers=track,
            command=shlex.join(["perex", *sys.argv[1:]]),
            on_metrics=_print_metrics,
        )
    except KeyboardInterrupt:
        raise InputError("interrupted", "Stopped. Rerun the command with --resume to continue.") from None
    click.echo(f"Saved in {out}" if out else f"Saved. Use it with --model {name or config.name}")


def _clear_stale_fields(training: TrainingSettings, data: tuple[str, ...], val: tuple[str, ...]) -> list[str]:
    """Return overrides that clear what `training` says about the files that `data` or `val` replace."""
    fields = []
    if data and training.data not in ((), data):
        fields += ["data_terms", "records_per_file", "shares"]
    if val and training.validation not in ((), val):
        fields += ["validation_records_per_file"]
    return [f"training.{field}=" for field in fields if hasattr(training, field)]


def _print_metrics(metrics: Mapping[str, float]) -> None:
    tqdm.write("  ".join(f"{name} {round(value, 4)}" for name, value in metrics.items()), file=sys.stderr)
