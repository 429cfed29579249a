import json
from functools import cache
from unittest.mock import patch

import pytest

from models.core.catalog import SHIPPED_DIRECTORY, read_config
from models.core.overrides import apply_overrides
from models.encoder.lora import merge_adapters
from models.encoder.torch_backend import BatchingBackend
from models.training.pipeline import train_model
from tests.models.encoders.samples import generate_labelled_records, generate_pair_records
from tests.support.tiny_encoder import create_tiny_encoder


@pytest.fixture(scope="session")
def work_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("workshop")


@pytest.fixture(autouse=True)
def _isolate_cache(work_directory, monkeypatch):
    monkeypatch.setenv("PEREX_CACHE", str(work_directory / "cache"))


@pytest.fixture
def emulate_gpu_backend():
    """Within `emulate_gpu_backend()`, torch encoders run as on a GPU: in float16, in padded batches."""

    def open_half_backend(network, runtime, reference):
        merge_adapters(network)
        return BatchingBackend(network.eval().half(), 256)

    return lambda: patch("models.encoder.torch_backend.TorchBackend", open_half_backend)


@pytest.fixture(scope="session")
def get_encoder(work_directory):
    """`get_encoder("bert")` returns the directory of a tiny encoder of that kind."""
    return cache(lambda kind="bert": str(create_tiny_encoder(work_directory / kind, kind)))


@pytest.fixture(scope="session")
def data_files(work_directory):
    files = {"labelled": generate_labelled_records(), "pairs": generate_pair_records()}
    for name, records in files.items():
        (work_directory / f"{name}.jsonl").write_text(
            "".join(json.dumps(record) + "\n" for record in records)
        )
    return {name: str(work_directory / f"{name}.jsonl") for name in files}


@pytest.fixture(scope="session")
def build_overrides(get_encoder, data_files):
    """Returns the overrides that make a shipped config train in about a second."""

    def build_model_overrides(name, kind="bert"):
        files = json.dumps([data_files["pairs" if name == "sts-cluster" else "labelled"]])
        training = {
            "data": files,
            "validation": files,
            "validation_records_per_file": 12,
            "start_from": '""',
            "steps": 24,
            "validate_every": 8,
            "warmup_steps": 2,
            "batch_size": 8,
            "learning_rate": 0.02,
            "precision": "float32",
        }
        return [
            f"encoder={get_encoder(kind)}",
            *(f"training.{key}={value}" for key, value in training.items()),
        ]

    return build_model_overrides


@pytest.fixture(scope="session")
def build_tiny_config(build_overrides):
    def build_config(name, *overrides, kind="bert"):
        return apply_overrides(
            read_config(SHIPPED_DIRECTORY / name), [*build_overrides(name, kind), *overrides]
        )

    return build_config


@pytest.fixture(scope="session")
def train_tiny_model(build_tiny_config, tmp_path_factory):
    """`train_tiny_model(name, *overrides)` returns the stored model's config and its history, and is
    cached.
    """

    @cache
    def train_once(name, *overrides, kind="bert"):
        directory = tmp_path_factory.mktemp("trained") / name
        history = train_model(build_tiny_config(name, *overrides, kind=kind), output_url=str(directory))
        return read_config(directory), history

    return train_once
