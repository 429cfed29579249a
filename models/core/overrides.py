"""Resolves a config named on the command line, and applies overrides such as `training.steps=500`."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from models.common.errors import InputError
from models.common.validation import validate_model
from models.core.catalog import CONFIG_FILE, find_config, list_model_directories, read_config
from models.core.config import ModelConfig
from models.core.registry import import_architecture_module


def resolve_config(model: str) -> ModelConfig:
    """Return the config of `model`, a catalog name or a directory. CLI only, since it accepts any path."""
    path = Path(model).expanduser().resolve()
    directory = path.parent if path.name == CONFIG_FILE else path
    is_model_directory = model not in list_model_directories() and (directory / CONFIG_FILE).is_file()
    return read_config(directory) if is_model_directory else find_config(model)


def apply_overrides[Config: ModelConfig](config: Config, assignments: Iterable[str]) -> Config:
    """Return a revalidated copy of `config` with each `field=value` of `assignments` applied."""
    fields = config.model_dump()
    for assignment in assignments:
        path, equals, value = assignment.partition("=")
        *tables, name = path.strip().split(".")
        if not equals or not name:
            raise InputError(
                "override_malformed",
                f"Write {assignment!r} as field=value, such as training.steps=500.",
                assignment=assignment,
            )
        table = fields
        for key in tables:
            if not isinstance(table := table.setdefault(key, {}), dict):
                raise InputError(
                    "override_not_a_table", f"{path}: {key} has no fields of its own.", field=path
                )
        if not value.strip() and name in table:
            del table[name]  # Restores the default, since TOML has no null value.
        else:
            table[name] = _parse_value(value.strip())
    overridden: Config = validate_model(
        import_architecture_module(fields["architecture"], "config").Config,
        fields | {"directory": config.directory},
    )
    return overridden


def _parse_value(value: str) -> Any:
    """Parse `value` as TOML, or else as a string whose quotes the shell removed."""
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return value
