"""The `perex` command."""

import io
import os
import sys
from importlib import import_module
from typing import Any, override

import click

from models.common.errors import PerexError, convert_os_error
from models.common.logs import configure_logging

_COMMANDS = (
    "serve",
    "summarize",
    "digest",
    "batch",
    "follow",
    "models",
    "fetch",
    "doctor",
    "prepare",
    "train",
    "evaluate",
)


class _LazyCommandGroup(click.Group):
    """Imports only the command that runs, since start-up time is most of a short job."""

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"app.cli.{cmd_name}"), cmd_name) if cmd_name in _COMMANDS else None

    @override
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PerexError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:  # As in `perex ... | head`, which click ends quietly.
            raise
        except OSError as error:
            raise click.ClickException(str(convert_os_error(error))) from None


@click.group(cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="perex")
def main() -> None:
    """Summarise news articles and follow developing stories, on your own computer."""
    # Otherwise a Runner or a worker would import standard modules from the user's working directory first.
    os.environ["PYTHONSAFEPATH"] = "1"
    # NumPy's matrices are small here, and its threads spin while they wait for a core that is in use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pydantic would read the metadata of every installed package, to look for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write a redirected stream in its code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    configure_logging()
