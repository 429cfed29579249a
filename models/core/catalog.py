"""The model catalog: the shipped models, and those in the user's `models` directory."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from models.common.errors import InputError, ModelError
from models.common.io import decode_text
from models.common.paths import get_data_directory
from models.common.validation import validate_model
from models.core.config import ModelConfig
from models.core.registry import import_architecture_module

DEFAULT_MODEL = "perex"
CONFIG_FILE = "config.toml"
SHIPPED_DIRECTORY = Path(__file__).parents[1] / "shipped"
_MODEL_NAME = re.compile(r"\w[\w .+=,@()-]{0,99}")


def get_user_models_directory() -> Path:
    return get_data_directory() / "models"


def list_model_directories() -> dict[str, Path]:
    """Return each model's directory by name. A user's model shadows a shipped one of the same name."""
    return {
        path.parent.name: path.parent
        for root in (SHIPPED_DIRECTORY, get_user_models_directory())
        for path in sorted(root.glob(f"*/{CONFIG_FILE}"))
    }


def find_config(name: str) -> ModelConfig:
    """Return the config of the model `name`, which cannot be a path."""
    if _MODEL_NAME.fullmatch(name):
        for root in (get_user_models_directory(), SHIPPED_DIRECTORY):
            if (root / name / CONFIG_FILE).is_file():
                return read_config(root / name)
    raise _build_unknown_model_error("model_not_found", f"There is no model called {name[:60]!r}.", name)


def find_summary_config(name: str) -> ModelConfig:
    config = find_config(name)
    if config.job != "summary":
        raise _build_unknown_model_error(
            "not_a_summary_model", f"The model {name} does not write summaries.", name
        )
    return config


def _build_unknown_model_error(code: str, cause: str, name: str) -> InputError:
    choices = [config.name for config in list_summary_configs()]
    return InputError(code, f"{cause} Choose one of: {', '.join(choices)}.", model=name[:60], choices=choices)


def list_summary_configs() -> list[ModelConfig]:
    """Return the summary models' configs, best first. Invalid ones are skipped: `find_config` reports
    them.
    """
    configs = []
    for directory in list_model_directories().values():
        try:
            configs.append(read_config(directory))
        except ModelError:
            continue
    return sorted(
        (config for config in configs if config.job == "summary"),
        key=lambda config: (config.rank, config.name),
    )


def read_config(directory: Path) -> ModelConfig:
    path = directory / CONFIG_FILE
    try:
        return _parse_config(directory, decode_text(path.read_bytes()))
    except (OSError, ValueError, InputError) as error:
        raise ModelError(
            "model_config_invalid",
            f"The config {path} can't be used: {error} Correct it or remove it.",
            path=str(path),
            reason=str(error),
        ) from None


@lru_cache(maxsize=64)
def _parse_config(directory: Path, text: str) -> ModelConfig:
    fields = tomllib.loads(text)
    config: ModelConfig = validate_model(
        import_architecture_module(fields.get("architecture"), "config").Config,
        fields | {"directory": directory},
    )
    return config
