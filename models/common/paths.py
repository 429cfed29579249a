"""The directories in which perex stores files on the user's computer."""

import os
from pathlib import Path

import platformdirs


def get_data_directory() -> Path:
    """Return the directory of trained models and stories, which cannot be regenerated."""
    return _create_private_directory(
        os.environ.get("PEREX_HOME") or platformdirs.user_data_path("perex", appauthor=False)
    )


def get_cache_directory() -> Path:
    """Return the directory of converted models, which can be regenerated. It never holds article text."""
    return _create_private_directory(
        os.environ.get("PEREX_CACHE") or platformdirs.user_cache_path("perex", appauthor=False)
    )


def _create_private_directory(directory: str | Path) -> Path:
    path = Path(directory).expanduser().absolute()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
