"""An Engine that runs models in the calling process: a Runner, a batch worker or a benchmark."""

from collections.abc import Hashable, Sequence
from typing import Any

from models.core.bundle import ModelBundle, Runtime, load_bundle
from models.core.config import ModelConfig
from runner.engine import DEFAULT_CONTEXT, RequestContext


class InlineEngine:
    """Holds one main model and one auxiliary model, each loaded on first use."""

    def __init__(self, runtime: Runtime | None = None) -> None:
        self._runtime = runtime or Runtime()
        self._slots: dict[bool, tuple[Hashable, ModelBundle[Any, Any]]] = {}

    def run(
        self, config: ModelConfig, inputs: Sequence[Any], context: RequestContext = DEFAULT_CONTEXT
    ) -> list[Any]:
        return self.open_bundle(config)(inputs) if inputs else []

    def open_bundle(self, config: ModelConfig) -> ModelBundle[Any, Any]:
        """Return the bundle of `config`, which replaces the loaded one of its kind if that differs."""
        identity = config.identity
        if self._slots.get(config.is_auxiliary, (None,))[0] != identity:
            self._slots.pop(config.is_auxiliary, None)  # Frees the old model before the new one is allocated.
            self._slots[config.is_auxiliary] = (identity, load_bundle(config, self._runtime))
        return self._slots[config.is_auxiliary][1]
