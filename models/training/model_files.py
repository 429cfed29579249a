"""Copies models to and from directories, local or at any fsspec URL."""

from collections.abc import Mapping, MutableMapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from uuid import uuid4

import fsspec
import tomlkit

from models.common.errors import InputError
from models.common.io import decode_text, open_atomic, translate_storage_errors
from models.core.catalog import CONFIG_FILE
from models.core.config import WEIGHTS_FILE
from models.core.weights import Weights, serialize_weights
from models.training.config import TrainableConfig

CARD_FILE = "card.md"


def build_model_files(config: TrainableConfig, weights: Weights, card: str) -> dict[str, bytes]:
    """Return a model's files by name.

    The config keeps its comments and lists every field, so that a later default cannot change the model.
    """
    source = config.directory / CONFIG_FILE
    document = tomlkit.parse(decode_text(source.read_bytes()) if source.is_file() else "")
    _merge_table(document, config.model_dump(mode="json", exclude_none=True))
    return {
        WEIGHTS_FILE: serialize_weights(weights),
        CARD_FILE: card.encode(),
        CONFIG_FILE: document.as_string().encode(),
    }


def write_files(url: str, files: Mapping[str, bytes]) -> None:
    """Write `files` into the directory `url`, and rename them only after all are written."""
    with translate_storage_errors("write to", url), ExitStack() as stack:
        filesystem, directory = fsspec.url_to_fs(url)
        filesystem.makedirs(directory, exist_ok=True)
        for name, content in reversed(list(files.items())):  # Renamed in reverse: the config comes last.
            output = stack.enter_context(open_atomic(f"{url}/{name}", mode=0o666))
            output.write(content)
            output.flush()


def check_no_model_exists(url: str, config: TrainableConfig) -> None:
    """Raise InputError if the directory `url` has weights, or a config other than `config`'s own file."""
    with translate_storage_errors("write to", url):
        filesystem, directory = fsspec.url_to_fs(url)
        is_source = "file" in filesystem.protocol and Path(directory).resolve() == config.directory.resolve()
        names = [WEIGHTS_FILE] if is_source else [WEIGHTS_FILE, CONFIG_FILE]
        if any(filesystem.exists(f"{directory}/{name}") for name in names):
            raise InputError(
                "model_exists",
                f"{url} holds a model already. Pass --overwrite to replace it, "
                "or choose another --name or --out.",
                path=url,
                model=Path(directory).name,
            )


def check_writable(url: str) -> None:
    """Raise InputError if the directory `url` is not writable. Call it before training."""
    probe = f"{uuid4().hex}.part"
    write_files(url, {probe: b""})
    filesystem, directory = fsspec.url_to_fs(url)
    with translate_storage_errors("write to", url):
        filesystem.rm_file(f"{directory}/{probe}")


def copy_model(url: str, destination: Path) -> None:
    with translate_storage_errors("read a model from", url):
        filesystem, directory = fsspec.url_to_fs(url)
        present = [name for name in (WEIGHTS_FILE, CARD_FILE) if filesystem.exists(f"{directory}/{name}")]
        files = {name: filesystem.cat_file(f"{directory}/{name}") for name in (*present, CONFIG_FILE)}
    write_files(str(destination), files)


def _merge_table(table: MutableMapping[str, Any], fields: Mapping[str, Any]) -> None:
    for name in table.keys() - fields.keys():
        del table[name]
    for name, value in fields.items():
        if isinstance(value, dict) and name in table:
            _merge_table(table[name], value)
        elif table.get(name) != value:
            table[name] = value
