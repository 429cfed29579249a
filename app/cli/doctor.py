"""`perex doctor`."""

import platform
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import metadata
from multiprocessing import get_context
from pathlib import Path

import click

from models.common.errors import ModelError, PerexError
from runner.device import choose_device, get_requested_device

type Check = tuple[str, Callable[[], str]]

_GIGABYTE = 1024**3


@click.command()
@click.option("--benchmark", is_flag=True, help="Also time each model, and check a GPU against the CPU.")
def doctor(benchmark: bool) -> None:
    """Report the device, versions, models and directories."""
    problem_count = 0
    sections = {
        "Device": _list_device_checks(),
        "Versions": _list_version_checks(),
        "Models": _list_model_checks(),
        "Downloads": _list_download_checks(),
        "Directories": _list_directory_checks(),
    }
    if benchmark:
        from app.cli.device_benchmark import list_benchmark_checks

        sections["Benchmark"] = list_benchmark_checks()
    for title, checks in sections.items():
        click.secho(title, bold=True)
        for name, check in checks:
            try:
                result = check()
            except (PerexError, OSError, ImportError) as error:
                result = click.style(f"PROBLEM: {error}", fg="red")
                problem_count += 1
            click.echo(f"  {name:16} {result}")
    if problem_count:
        raise click.ClickException("Fix each PROBLEM above.")
    click.echo("No problems found.")


def _list_device_checks() -> Iterator[Check]:
    def describe_device() -> str:
        requested_device = get_requested_device()
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # Keeps torch out of this process.
            device, note = pool.submit(choose_device, requested_device).result()
        if note:
            raise ModelError("gpu_unusable", f"The CPU is used. {note} Or put cpu in target_device.txt.")
        return f"{device} (asked for: {requested_device})"

    yield "device", describe_device
    yield "system", platform.platform


def _list_version_checks() -> Iterator[Check]:
    yield "python", platform.python_version
    yield "perex", partial(metadata.version, "perex")
    for requirement in _list_requirements():
        if ";" not in requirement:  # The others belong to one system, or to an extra.
            name = re.split(r"[^\w.-]", requirement)[0]
            yield name, partial(metadata.version, name)


def _list_requirements() -> list[str]:
    with suppress(metadata.PackageNotFoundError):  # The check of perex's own version reports it.
        return metadata.requires("perex") or []
    return []


def _list_model_checks() -> Iterator[Check]:
    from models.core.catalog import list_model_directories, read_config

    def describe_model(directory: Path) -> str:
        return "ready" if read_config(directory).ready else f"needs training: perex train {directory.name}"

    for name, directory in list_model_directories().items():
        yield name, partial(describe_model, directory)


def _list_download_checks() -> Iterator[Check]:
    """Yield a check for each pretrained model that a config refers to."""
    from models.core.catalog import list_model_directories, read_config
    from models.core.config import Settings
    from models.encoder.model_source import Source, find_local_directory, parse_hub_name

    def find_sources(settings: Settings) -> Iterator[str]:
        for name, value in settings:
            if isinstance(value, Settings):
                yield from find_sources(value)
            elif type(settings).model_fields[name].annotation is Source:  # type: ignore[comparison-overlap]
                yield value

    sources = set[str]()
    for directory in list_model_directories().values():
        with suppress(ModelError):  # Reported among the models.
            sources.update(find_sources(read_config(directory)))
    for source in sorted(sources):
        yield (
            "on disk" if find_local_directory(source) else "not fetched",
            partial(str, parse_hub_name(source)[0]),
        )


def _list_directory_checks() -> Iterator[Check]:
    from models.common.paths import get_cache_directory, get_data_directory
    from models.encoder.model_source import get_hub_cache_directory

    def describe_directory(get_directory: Callable[[], Path]) -> str:
        directory = get_directory()
        with tempfile.TemporaryFile(dir=directory) as file:  # Fails on a disk that is full or read-only.
            file.write(b"\0")
        return f"{directory} ({shutil.disk_usage(directory).free / _GIGABYTE:.1f} GB free)"

    yield "data", partial(describe_directory, get_data_directory)
    yield "cache", partial(describe_directory, get_cache_directory)
    yield "downloads", lambda: str(get_hub_cache_directory())
