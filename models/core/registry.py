"""Imports an architecture's modules on demand.

An architecture's package has `config.Config`, `bundle.load` and, if it can be trained, `training_task.build`.
"""

from importlib import import_module
from types import ModuleType
from typing import Literal

from models.common.errors import InputError

_PACKAGES = {
    "coverage": "coverage",
    "lead": "baselines",
    "random": "baselines",
    "kmeans": "similarity",
    "sts-cluster": "similarity",
    "ssc": "classifiers",
    "ssc-ctx": "classifiers",
    "msc": "classifiers",
    "rnn": "classifiers",
    "spans": "spans",
    "rewriter": "rewriter",
    "relevance": "relevance",
    "bertscore": "bertscore",
    "analysis": "analysis",
    "analysis-static": "analysis",
    "selector": "selector",
}


def import_architecture_module(
    architecture: object, module: Literal["config", "bundle", "training_task"]
) -> ModuleType:
    if not isinstance(architecture, str) or architecture not in _PACKAGES:
        raise InputError(
            "architecture_unknown",
            f"architecture: {architecture!r} is not one of {', '.join(_PACKAGES)}.",
            choices=list(_PACKAGES),
        )
    return import_module(f"models.architectures.{_PACKAGES[architecture]}.{module}")
