"""Downloads from a hub on loopback, through the Xet client that users have."""

import json
import time

import pytest
from huggingface_hub import constants

from app.engine import SCHEDULER_LIMITS
from models.common.errors import ModelError
from models.encoder.download import download_model
from models.encoder.model_source import get_hub_cache_directory
from models.encoder.pretrained import load_pretrained
from runner.engine import RequestContext
from runner.supervisor import Supervisor
from tests.support.fake_model import add_fake_model
from tests.support.hub import COMMIT, Hub
from tests.support.server import wait_until

SOURCE = f"test/tiny@{COMMIT}"


@pytest.fixture
def hub(get_encoder, tmp_path, monkeypatch):
    with Hub("test/tiny", get_encoder()) as server:
        server.add_file("modeling.py", b"raise SystemExit")
        server.add_file("pytorch_model.bin", b"a pickle")
        environment = server.environment | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HOME": str(tmp_path)}
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        # This process has already read the environment into these constants.
        settings = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        yield server


def get_error_code(function, *arguments):
    with pytest.raises(ModelError) as failure:
        function(*arguments)
    return failure.value.code


@pytest.mark.parametrize("source", [SOURCE, "test/tiny"])
def test_a_model_is_downloaded_once_with_rising_progress_and_without_code(hub, source):
    reports = []
    directory = download_model(source, reports.append)
    fractions = [report.fraction for report in reports[1:]]
    assert fractions == sorted(set(fractions))
    assert fractions[0] < fractions[-1] == 1
    assert not {"modeling.py", "pytorch_model.bin"} & {path.name for path in directory.iterdir()}
    assert (directory / "model.safetensors").resolve().name == hub.files["model.safetensors"].xet_hash
    assert not [path for path in hub.requests if "telemetry" in path]
    hub.requests.clear()
    assert load_pretrained(source).config.hidden_size == 32
    assert not hub.requests


def test_a_corrupt_download_can_be_retried(hub):
    hub.transform_weights = lambda content: content[::-1]
    assert get_error_code(download_model, SOURCE) == "download_damaged"
    hub.transform_weights = bytes
    assert (download_model(SOURCE) / "model.safetensors").read_bytes() == hub.files[
        "model.safetensors"
    ].content


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_file_damaged_on_disk_is_downloaded_again(hub, name):
    path = download_model(SOURCE) / name
    path.chmod(0o600)
    path.write_bytes(hub.files[name].content[:200])
    assert get_error_code(load_pretrained, SOURCE) == "download_damaged"
    assert load_pretrained(SOURCE).config.hidden_size == 32


def test_an_unknown_model_and_an_unreachable_hub_have_different_codes(hub, monkeypatch):
    assert get_error_code(download_model, "test/absent") == "download_refused"
    hub.stop()
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # The client's back-off.
    assert get_error_code(download_model, SOURCE) == "download_failed"


def test_remote_code_is_not_executed(tmp_path):
    settings = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert get_error_code(load_pretrained, str(tmp_path)) == "encoder_unreadable"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("auxiliary", ["false", "true"])
def test_a_download_survives_swaps_and_blocks_no_other_request(hub, auxiliary):
    model = add_fake_model("remote", f'encoder = "{SOURCE}"\nauxiliary = {auxiliary}')
    hub.weights_released.clear()
    with Supervisor(SCHEDULER_LIMITS) as engine:
        future = engine.submit(model, ["hello"])
        wait_until(lambda: hub.count_weight_transfers() and engine.status.progress)
        assert (engine.status.state, engine.status.model) == ("downloading", "remote")
        for name in ("a", "b"):
            assert engine.run(add_fake_model(name), ["hello"], RequestContext("other"))[0].model == name
        hub.weights_released.set()
        assert future.result()[0].model == "remote"
    assert hub.count_weight_transfers() == 1


def test_cancelling_stops_a_download_unless_another_request_needs_it(hub):
    model = add_fake_model("remote", f'encoder = "{SOURCE}"')
    hub.weights_released.clear()
    clock = [0]

    def cancel_and_wait(request_id):
        engine.cancel(request_id)
        engine.flush()
        clock[0] += 10
        engine.flush()

    with Supervisor(SCHEDULER_LIMITS, clock=lambda: clock[0]) as engine:
        futures = [
            engine.submit(model, ["hello"], RequestContext(request_id=name)) for name in ("one", "two")
        ]
        wait_until(hub.count_weight_transfers)
        cancel_and_wait("one")
        assert engine.status.state == "downloading"
        cancel_and_wait("two")
        assert [future.exception().code for future in futures] == ["cancelled", "cancelled"]
        assert engine.status.state == "idle"
        hub.weights_released.set()
        assert engine.run(model, ["hello"])[0].model == "remote"
    assert hub.count_weight_transfers() == 2
    assert not list(get_hub_cache_directory().rglob("*.incomplete"))


def test_a_failed_download_fails_its_request_and_suggests_fast(hub):
    with Supervisor(SCHEDULER_LIMITS) as engine:
        error = engine.submit(add_fake_model("remote", 'encoder = "test/absent"'), ["hello"]).exception()
        assert error.code == engine.status.code == "download_refused"
    assert "fast needs no download" in str(error)
