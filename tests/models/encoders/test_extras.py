"""S3 and the trackers, against a local server and local files."""

import os
import sys
from pathlib import Path

import fsspec
import pytest

from models.common.errors import InputError
from models.core.catalog import find_config, get_user_models_directory
from models.training.model_files import copy_model
from models.training.pipeline import train_model


@pytest.fixture
def bucket(monkeypatch):
    pytest.importorskip("s3fs")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    fsspec.filesystem("s3").mkdir("newsroom")
    yield "s3://newsroom"
    server.stop()


def test_data_and_models_live_in_s3(bucket, build_tiny_config, train_tiny_model, data_files):
    with fsspec.open(f"{bucket}/data.jsonl.gz", "wb", compression="gzip") as file:
        file.write(Path(data_files["labelled"]).read_bytes())
    train_model(
        build_tiny_config("ssc", f"training.data=['{bucket}/data.jsonl.gz']"), output_url=f"{bucket}/desk"
    )
    stored = {Path(path).name for path in fsspec.filesystem("s3").ls(f"{bucket}/desk")}
    assert stored == {"card.md", "config.toml", "weights.safetensors"}
    copy_model(f"{bucket}/desk", get_user_models_directory() / "desk")
    assert (
        find_config("desk").weights_path.read_bytes() == train_tiny_model("ssc")[0].weights_path.read_bytes()
    )
    with pytest.raises(InputError, match="no such file"):
        copy_model(f"{bucket}/absent", get_user_models_directory() / "absent")


def test_mlflow_receives_the_config_and_the_metrics(build_tiny_config, perex_home, monkeypatch):
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if not k.startswith("MLFLOW")})
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    mlflow = pytest.importorskip("mlflow")
    history = train_model(build_tiny_config("ssc"), trackers=["mlflow"])
    client = mlflow.MlflowClient(f"sqlite:///{perex_home}/mlflow.db")
    (run,) = client.search_runs([client.get_experiment_by_name("perex").experiment_id])
    assert run.info.status == "FINISHED" and run.to_dictionary()["data"]["params"]["training.steps"] == "24"
    logged = client.get_metric_history(run.info.run_id, "loss")
    assert [(row.step, row.value) for row in logged] == [(row["step"], row["loss"]) for row in history]


def test_wandb_receives_the_metrics_offline(build_tiny_config, perex_home, monkeypatch):
    for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(perex_home / name))
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    wandb = pytest.importorskip("wandb")
    history = train_model(build_tiny_config("ssc"), trackers=["wandb"])
    wandb.teardown()
    (log,) = perex_home.glob("wandb/offline-run-*/*.wandb")
    assert all(repr(row["loss"]).encode() in log.read_bytes() for row in history)


def test_a_missing_extra_is_named(build_tiny_config, monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", None)
    with pytest.raises(InputError, match=r"perex\[wandb\]"):
        train_model(build_tiny_config("ssc"), trackers=["wandb"])
