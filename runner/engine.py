"""The interface through which the rest of perex runs models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from models.core.config import ModelConfig


@dataclass(frozen=True, slots=True)
class RequestContext:
    """The client, identifier and priority of a request."""

    client: str = ""
    """Clients are scheduled round-robin, so that none can starve another."""
    request_id: str = ""
    """Identifies the request for cancellation."""
    background: bool = False
    """Whether the request waits instead of evicting a model that is in use."""
    while_waiting: Callable[[], None] | None = None
    """Optional work for the calling thread while another process runs the model. An engine may skip it."""


DEFAULT_CONTEXT = RequestContext()


class Engine(Protocol):
    def run(
        self, config: ModelConfig, inputs: Sequence[Any], context: RequestContext = DEFAULT_CONTEXT
    ) -> list[Any]:
        """Return the output of the model `config` for each of `inputs`, or raise a PerexError."""
