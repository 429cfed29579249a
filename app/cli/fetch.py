"""`perex fetch`."""

import re
from queue import SimpleQueue
from typing import TYPE_CHECKING

import click

from app.cli.options import start_cli_engine
from models.common.errors import InputError, ModelError
from runner.status import Status

if TYPE_CHECKING:
    from models.core.config import ModelConfig


@click.command()
@click.argument("names", nargs=-1, metavar="[MODEL]...")
@click.option(
    "--from", "source", metavar="FOLDER", help="Add MODEL from a directory or URL that training wrote."
)
def fetch(names: tuple[str, ...], source: str | None) -> None:
    """Download and convert models ahead of time.

    Without names, takes every model that summarises or follows stories. For a computer without a network,
    run this on one that has it, and copy the directory that it names to the same path there.
    """
    from models.core.catalog import find_config, list_model_directories
    from models.encoder.model_source import get_hub_cache_directory

    if source:
        _add_model(source, names)
    failure_count = 0
    for name in names or list_model_directories():
        try:
            config = find_config(name)
            if names or (config.ready and config.job != "evaluation"):
                _load_once(config)
                click.echo(f"{name} is ready.")
        except ModelError as error:  # One model out of reach should not cost the user the rest.
            click.echo(f"{name}: {error}", err=True)
            failure_count += 1
    click.echo(f"Downloads are kept in {get_hub_cache_directory()}")
    if failure_count:
        raise ModelError(
            "fetch_incomplete",
            "Not every model is ready. Run the same command again to fetch the rest.",
            failure_count=failure_count,
        )


def _add_model(source: str, names: tuple[str, ...]) -> None:
    from models.core.catalog import get_user_models_directory
    from models.training.model_files import copy_model

    if len(names) != 1 or not re.fullmatch(r"\w[\w.-]*", names[0]):
        raise InputError(
            "model_name_invalid",
            "With --from, pass one name for the model: letters, digits, dots and hyphens.",
            names=list(names),
        )
    if (directory := get_user_models_directory() / names[0]).exists():
        raise InputError(
            "model_exists",
            f"You have a model called {names[0]} already. Choose another name, or remove {directory}.",
            model=names[0],
        )
    copy_model(source, directory)


def _load_once(config: ModelConfig) -> None:
    """Load and run the model `config`, which downloads and converts everything that it needs."""
    from app.summary.analysis_source import uses_encoder_analysis
    from models.core.analysis import ANALYSIS_MODEL
    from models.core.catalog import find_config
    from models.core.datatypes import Document

    statuses = SimpleQueue[Status]()
    with start_cli_engine(statuses.put) as engine:
        if config.is_auxiliary:
            engine.run(config, ["One report."])
            return
        engine.load(config)
        while (status := statuses.get()).state != "ready":
            if status.error and status.code:
                raise ModelError(status.code, status.error, **status.params or {})
        if config.job == "summary":
            engine.run(config, [(Document(("One report.",), "en"),)])
            if uses_encoder_analysis(config):
                engine.run(find_config(ANALYSIS_MODEL), ["One report."])
