"""Checks for optional dependencies."""

from importlib.util import find_spec

from models.common.errors import InputError


def require_extra(extra: str, *modules: str) -> None:
    """Raise InputError, naming the package extra `extra`, unless all `modules` are installed."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(
            "extra_missing",
            f"This needs {' and '.join(missing)}. Install perex[{extra}].",
            extra=extra,
            modules=missing,
        )
