"""The messages on the two queues between the Interface and a Runner."""

from contextlib import nullcontext
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.queues import SimpleQueue
from typing import TYPE_CHECKING, Any

from models.common.errors import PerexError

if TYPE_CHECKING:  # A Runner is started before pydantic is imported, so that the two can overlap.
    from models.core.config import ModelConfig


@dataclass(frozen=True, slots=True)
class Load:
    """Loads the Runner's main model. A Runner receives at most one."""

    config: ModelConfig


@dataclass(frozen=True, slots=True)
class Download:
    """Makes the process a downloader of the pretrained model `source`, instead of a Runner."""

    source: str


@dataclass(frozen=True, slots=True)
class Task:
    id: int
    groups: list[list[Any]]
    """The inputs of each request. The groups run as one batch, but succeed or fail separately."""
    auxiliary_config: ModelConfig | None = None
    """The auxiliary model to run, which is opened on first use. None selects the main model."""


@dataclass(frozen=True, slots=True)
class Loading:
    step: str = "loading"
    fraction: float | None = None


@dataclass(frozen=True, slots=True)
class Running:
    """The current task has loaded its auxiliary model, and starts on its inputs."""


@dataclass(frozen=True, slots=True)
class DeviceChanged:
    device: str
    note: str | None = None
    """Why `device` is the CPU although the computer has a GPU."""


@dataclass(frozen=True, slots=True)
class Loaded:
    error: PerexError | None = None


@dataclass(frozen=True, slots=True)
class Done:
    id: int
    groups: list[list[Any] | PerexError]
    needs_restart: bool
    """The model failed in a way that may have left the device unusable for this process."""


@dataclass(frozen=True, slots=True)
class Exited:
    """Marks the end of a result queue."""


type Command = Load | Download | Task
type Report = Loading | Running | DeviceChanged | Loaded | Done | Exited


class OneWayQueue[Message](SimpleQueue[Message]):
    """A multiprocessing queue for one producer and one consumer.

    It has no locks, which a killed process would leave held. Each side closes the end that it does not use,
    so the death of one ends the other's wait, even half-way through a message.
    """

    def __init__(self) -> None:
        self._reader, self._writer = Pipe(duplex=False)
        self._rlock, self._wlock = nullcontext(), None

    @property
    def reader(self) -> Connection[Any, Message]:
        return self._reader

    @property
    def writer(self) -> Connection[Message, Any]:
        return self._writer
