"""Shared by several commands: the summary options, and an engine that reports its progress."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from app.engine import start_engine
from runner.status import Status
from runner.supervisor import Supervisor


def _parse_threshold(
    context: click.Context, parameter: click.Parameter, value: str | None
) -> str | float | None:
    try:
        return value if value in {None, "auto"} else float(str(value))
    except ValueError:
        raise click.BadParameter("specify auto, or a probability such as 0.5.") from None


_FLAGS: dict[str, dict[str, Any]] = {
    "sentences": {"type": int, "metavar": "N", "help": "Exactly N sentences."},
    "words": {"type": int, "metavar": "N", "help": "At most N words, in whole sentences."},
    "characters": {"type": int, "metavar": "N", "help": "At most N characters, spaces included."},
    "percent": {"type": float, "metavar": "P", "help": "At most P percent of the words."},
    "threshold": {
        "callback": _parse_threshold,
        "metavar": "auto|P",
        "help": "The least score.  [default: auto]",
    },
    "model": {"metavar": "NAME", "help": "One of `perex models`."},
    "lang": {"metavar": "CODE", "help": "The language. Detected when left out."},
    "focus": {"metavar": "TEXT", "help": "A question or a name to steer the summary towards."},
    "splitter": {"type": click.Choice(["perex", "pysbd"]), "help": "How to find sentences."},
    "compare": {"is_flag": True, "default": None, "help": "Say who else reports it, and who disagrees."},
    "revise": {"is_flag": True, "default": None, "help": "Allow cuts, and a bracketed name or date."},
    "by_date": {"is_flag": True, "default": None, "help": "Put the lines of older articles first."},
}


def add_summary_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the summary options to `command`, which receives those given as one dictionary, `options`."""

    @wraps(command)
    def collect_options(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in _FLAGS}
        command(options={name: value for name, value in flags.items() if value is not None}, **arguments)

    decorated: Callable[..., None] = collect_options
    for name, settings in reversed(_FLAGS.items()):
        decorated = click.option(f"--{name.replace('_', '-')}", **settings)(decorated)
    return decorated


@contextmanager
def start_cli_engine(on_status: Callable[[Status], None] = lambda status: None) -> Iterator[Supervisor]:
    """Start an engine that shows downloads and conversions on standard error and calls `on_status`."""
    bar = _LoadingBar()

    def show_status(status: Status) -> None:
        bar.show_status(status)
        on_status(status)

    try:
        with start_engine(on_status=show_status) as engine:
            yield engine
    finally:
        bar.show_status(Status())


class _LoadingBar:
    def __init__(self) -> None:
        self._title: str | None = None
        self._bar: Any = None

    def show_status(self, status: Status) -> None:
        is_slow = status.state in {"downloading", "converting"}
        title = f"{status.state.capitalize()} {status.model}" if is_slow else None
        if title != self._title:
            if self._bar is not None:
                self._bar.close()
            self._title, self._bar = title, _open_bar(title) if title else None
        if self._bar is not None and status.progress is not None:
            self._bar.bar_format = "{l_bar}{bar}| {elapsed}<{remaining}"
            self._bar.update(status.progress - self._bar.n)


def _open_bar(title: str) -> Any:
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # Its own is a named semaphore, which a kill would leak.
    seconds = 0.1 if sys.stderr.isatty() else 5
    return tqdm(desc=title, total=1, bar_format="{desc}, needed only once", mininterval=seconds, miniters=0)
