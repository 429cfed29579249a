"""The list of models, the same in the API and on the command line."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypedDict

from models.core.catalog import DEFAULT_MODEL, SHIPPED_DIRECTORY, list_summary_configs
from models.core.config import ModelConfig


class ListedModel(TypedDict):
    name: str
    group: Literal["recommended", "thesis", "baseline", "custom"]
    """`custom` is a model in the user's data directory, even one that hides a shipped model."""
    title: str
    title_cs: str
    description: str
    description_cs: str
    ready: bool
    """It needs no training."""
    quality: float | None
    """Its measured ROUGE-2 on single articles, divided by that of the opening sentences."""
    milliseconds: float | None
    """Its measured time for one article on a CPU."""


class ModelList(TypedDict):
    default: str
    models: list[ListedModel]


def list_models() -> ModelList:
    return ModelList(default=DEFAULT_MODEL, models=list(map(_describe_model, list_summary_configs())))


def _describe_model(config: ModelConfig) -> ListedModel:
    is_shipped = config.directory.parent == SHIPPED_DIRECTORY
    facts = _read_shipped_facts().get(config.name, {}) if is_shipped else {}
    return ListedModel(
        name=config.name,
        group=facts.get("group", "custom"),
        title=facts.get("title", config.name),
        title_cs=facts.get("title_cs", config.name),
        description=config.description,
        description_cs=config.description_cs or config.description,
        ready=config.ready,
        quality=facts.get("quality"),
        milliseconds=facts.get("milliseconds"),
    )


@cache
def _read_shipped_facts() -> dict[str, dict[str, Any]]:
    """These are not in the configs, which training copies into models that they would not describe."""
    return tomllib.loads(Path(__file__).with_name("shipped_models.toml").read_text(encoding="utf-8"))
