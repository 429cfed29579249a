import subprocess
import sys
import threading

import psutil
import pytest

from app.engine import start_engine
from models.common.errors import ModelError
from models.core.bundle import Runtime
from models.core.catalog import find_config
from models.encoder.backend_factory import PromotingBackend
from runner import device
from runner.device import get_requested_device, may_use_gpu, resolve_device
from tests.support.fake_model import add_fake_model


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_environment_variable_overrides_the_file(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PEREX_DEVICE", raising=False)
    (tmp_path / "target_device.txt").write_text("CUDA:1 \r\n", encoding=encoding)
    assert get_requested_device() == "cuda:1"
    monkeypatch.setenv("PEREX_DEVICE", "cpu")
    assert resolve_device() == "cpu"


@pytest.fixture
def fake_gpus(monkeypatch):
    """Two cards. Those that a test adds to the returned set fail the probe."""
    broken_devices = set()
    monkeypatch.setattr(device, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(device, "list_gpus", lambda: ["cuda:0", "cuda:1"])
    monkeypatch.setattr(
        device, "probe_gpu", lambda name: "no kernel image" if name in broken_devices else None
    )
    return broken_devices


@pytest.mark.parametrize(
    ("requested", "expected"), [("auto", "cuda:0"), ("cuda", "cuda:0"), ("cuda:1", "cuda:1")]
)
def test_a_gpu_is_named_in_full(fake_gpus, monkeypatch, requested, expected):
    monkeypatch.setenv("PEREX_DEVICE", requested)
    assert resolve_device() == expected


def test_a_card_that_fails_the_probe_is_skipped_with_the_reason(fake_gpus):
    fake_gpus.add("cuda:0")
    assert device.choose_device("auto") == ("cuda:1", None)
    with pytest.raises(ModelError) as failure:
        device.choose_device("cuda:0")
    assert failure.value.code == "device_unavailable"
    fake_gpus.add("cuda:1")
    choice = device.choose_device("auto")
    assert choice.device == "cpu"
    assert "no kernel image" in choice.note


def test_the_probe_computes_on_the_device():
    assert device.probe_gpu("cpu") is None
    assert device.probe_gpu("meta")  # It accepts tensors, but cannot compute.


@pytest.mark.parametrize(
    ("requested", "code"), [("cuda:99", "device_unavailable"), ("gpu", "device_invalid")]
)
def test_an_invalid_device_is_reported(monkeypatch, requested, code):
    monkeypatch.setenv("PEREX_DEVICE", requested)
    with start_engine() as engine, pytest.raises(ModelError) as failure:
        engine.run(find_config("kmeans"), ["hello"])
    assert failure.value.code == code
    assert "target_device.txt" in str(failure.value)


@pytest.mark.skipif(may_use_gpu("auto"), reason="only torch can tell what this computer has")
def test_auto_without_a_gpu_never_imports_torch():
    code = "import sys, runner.device; print(runner.device.resolve_device('auto'), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["cpu", "False"]


@pytest.mark.skipif(may_use_gpu("auto"), reason="needs a computer without a GPU")
def test_with_a_gpu_driver_torch_is_imported_only_on_demand(monkeypatch):
    def has_torch(pid):
        return any("libtorch" in library.path for library in psutil.Process(pid).memory_maps())

    monkeypatch.setenv("PEREX_DEVICE", "auto")
    monkeypatch.setenv("PEREX_TEST_GPU_DRIVER", "1")
    model = add_fake_model("a")
    with start_engine() as engine:
        assert not has_torch(engine.run(model, ["hello"])[0].pid)
        assert engine.status.device_note is None
        assert has_torch(engine.run(model, ["torch"])[0].pid)
        assert engine.status.device == "cpu"
        assert "PEREX_TORCH" in engine.status.device_note


@pytest.mark.parametrize("gpu_works", [True, False])
def test_an_encoder_uses_the_cpu_until_the_gpu_has_loaded(gpu_works):
    may_load, reported_devices = threading.Event(), []

    def open_gpu_backend(device_name):
        may_load.wait()
        if not gpu_works:
            raise RuntimeError("out of memory")
        return lambda windows, outputs: [(device_name, window) for window in windows]

    runtime = Runtime(probe_device=lambda: "cuda:0", on_device=reported_devices.append)
    backend = PromotingBackend(
        lambda windows, outputs: [("cpu", w) for w in windows], open_gpu_backend, runtime
    )
    threads_before = set(threading.enumerate())
    assert backend(range(300), []) == [("cpu", index) for index in range(300)]
    [loader] = set(threading.enumerate()) - threads_before
    assert not reported_devices
    may_load.set()
    loader.join()
    expected_device = "cuda:0" if gpu_works else "cpu"
    assert backend(range(300), []) == [(expected_device, index) for index in range(300)]
    assert reported_devices == ["cuda:0"] * gpu_works
