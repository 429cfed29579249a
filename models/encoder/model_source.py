"""Identifies a pretrained model: `owner/name`, `owner/name@revision`, or the path of a directory."""

import os
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

DEFAULT_ENCODER = "ibm-granite/granite-embedding-107m-multilingual@d6cffd338414d6a1c1f5decfad5fec62eebc90d5"

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@\w[\w.-]*)?")


def is_local(source: str) -> bool:
    return source.startswith((".", "~")) or Path(source).is_absolute()


def _validate_source(source: str) -> str:
    if is_local(source):  # An absolute path lets a trained model work from any working directory.
        return str(Path(source).expanduser().resolve())
    if not _HUB_NAME.fullmatch(source):
        raise ValueError(
            "Specify a Hugging Face name (owner/name) or a directory that starts with /, ./ or ~"
        )
    return source


type Source = Annotated[str, AfterValidator(_validate_source)]


def parse_hub_name(source: str) -> tuple[str, str]:
    repository, _, revision = source.partition("@")
    return repository, revision or "main"


def get_hub_cache_directory() -> Path:
    """Return huggingface_hub's cache directory, without the start-up cost of importing that library."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or Path(home, "hub")).expanduser()


def get_repository_directory(repository: str) -> Path:
    return get_hub_cache_directory() / f"models--{repository.replace('/', '--')}"


def find_local_directory(source: str) -> Path | None:
    """Return the directory of `source`, or None unless all its required files are on disk."""
    if is_local(source):
        return Path(source) if Path(source, "config.json").is_file() else None
    repository, revision = parse_hub_name(source)
    root = get_repository_directory(repository)
    reference_file = root / "refs" / revision
    directory = (
        root / "snapshots" / (reference_file.read_text().strip() if reference_file.is_file() else revision)
    )
    return (
        directory
        if _has_required_files({path.name for path in directory.glob("*") if path.exists()})
        else None
    )


def _has_required_files(names: set[str]) -> bool:
    has_tokenizer = any(re.fullmatch(r"tokenizer\.json|vocab\.\w+|.*\.model", name) for name in names)
    has_weights = any(
        re.fullmatch(r"(model\.safetensors|pytorch_model\.bin)(\.index\.json)?", name) for name in names
    )
    return "config.json" in names and has_tokenizer and has_weights
